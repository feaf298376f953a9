// Sums of absolute differences between all pairs of 64 and 64 byte patches.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, int size, int *restrict out,
                                      const uint8_t *restrict a,
                                      const uint8_t *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int s = 0;
      for (int k = 0; k < size; k++)
        s += abs(a[i * size + k] - b[j * size + k]);
      out[i * n + j] = s;
    }
}

int main(void) {
  size_t n = opaque(64), size = opaque(1024);
  int *out = alloc(4 * n * n);
  uint8_t *a = alloc(n * size), *b = alloc(n * size);
  for (size_t i = 0; i < n * size; i++)
    a[i] = next() >> 8, b[i] = next() >> 8;
  double t = now();
  for (int r = opaque(1500); r > 0; r--)
    kernel(n, size, out, a, b);
  t = now() - t;
  absorb(out, 4 * n * n);
  report(t);
  free(a);
  free(b);
  free(out);
}
