// Running sums along the rows of an image whose pitch is a power of two.
#include "../harness.h"

__attribute__((noinline)) void
kernel(int rows, int columns, float *restrict out, const float *restrict in) {
  for (int y = 0; y < rows; y++) {
    float s = 0;
    for (int x = 0; x < columns; x++)
      out[y * columns + x] = s += in[y * columns + x];
  }
}

int main(void) {
  size_t rows = opaque(256), columns = opaque(1024), cells = rows * columns;
  float *in = alloc(4 * cells), *out = alloc(4 * cells);
  for (size_t i = 0; i < cells; i++)
    in[i] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(1000); r > 0; r--)
    kernel(rows, columns, out, in);
  t = now() - t;
  absorb(out, 4 * cells);
  report(t);
  free(in);
  free(out);
}
