// FLAGS: -march=x86-64-v3
// Dense layer whose dot product is already split by hand into 16 partial sums.
#include "../harness.h"

__attribute__((noinline)) void kernel(int batch, int outputs, int inputs,
                                      const float *x, const float *w,
                                      float *y) {
  for (int i = 0; i < batch; i++)
    for (int j = 0; j < outputs; j++) {
      float part[16] = {0}, total = 0;
      for (int k = 0; k + 15 < inputs; k += 16)
        for (int l = 0; l < 16; l++)
          part[l] += x[i * inputs + k + l] * w[j * inputs + k + l];
      for (int l = 0; l < 16; l++)
        total += part[l];
      y[i * outputs + j] = total;
    }
}

int main(void) {
  size_t n = opaque(9), m = opaque(512), d = opaque(256);
  float *x = alloc(4 * n * d), *w = alloc(4 * m * d), *y = alloc(n * m * 4);
  for (size_t i = 0; i < n * d; i++)
    x[i] = next() / 16777216.f;
  for (size_t i = 0; i < m * d; i++)
    w[i] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(5000); r > 0; r--)
    kernel(n, m, d, x, w, y);
  t = now() - t;
  absorb(y, 4 * n * m);
  report(t);
  free(x);
  free(w);
  free(y);
}
