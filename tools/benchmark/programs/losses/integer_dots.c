// Cross-correlation of 20 channels of 16-bit samples: few rows, long integer
// dot products.
#include "../harness.h"

__attribute__((noinline)) void kernel(int channels, int samples,
                                      const int16_t *x, const int16_t *y,
                                      int32_t *out) {
  for (int i = 0; i < channels; i++)
    for (int j = 0; j < channels; j++) {
      int32_t s = 0;
      for (int k = 0; k < samples; k++)
        s += x[i * samples + k] * y[j * samples + k];
      out[i * channels + j] = s;
    }
}

int main(void) {
  size_t c = opaque(20), n = opaque(4096);
  int16_t *x = alloc(sizeof *x * c * n), *y = alloc(sizeof *y * c * n);
  int32_t *out = alloc(c * c * sizeof *out);
  for (size_t i = 0; i < c * n; i++)
    x[i] = (int)(next() % 512) - 256, y[i] = (int)(next() % 512) - 256;
  double t = now();
  for (int r = opaque(6000); r > 0; r--)
    kernel(c, n, x, y, out);
  t = now() - t;
  absorb(out, sizeof *out * c * c);
  report(t);
  free(x);
  free(y);
  free(out);
}
