// Adds a costly term for the 3% of samples that pass a threshold, in rows whose
// pitch is a power of two.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int rows, int columns,
                                      float *restrict out,
                                      const float *restrict a,
                                      const float *restrict bias) {
  for (int i = 0; i < rows; i++) {
    float s = 0;
    for (int j = 0; j < columns; j++) {
      float v = a[i * columns + j];
      if (v > .97f)
        s += sqrtf(v) / (bias[j] + s * s + 1) / (v + 2);
    }
    out[i] = s;
  }
}

int main(void) {
  size_t rows = opaque(256), columns = opaque(1024);
  float *a = alloc(4 * rows * columns), *bias = alloc(4 * columns),
        *out = alloc(4 * rows);
  for (size_t i = 0; i < rows * columns; i++)
    a[i] = next() / 16777216.f;
  for (int j = 0; j < columns; j++)
    bias[j] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(1000); r > 0; r--)
    kernel(rows, columns, out, a, bias);
  t = now() - t;
  absorb(out, 4 * rows);
  report(t);
  free(a);
  free(bias);
  free(out);
}
