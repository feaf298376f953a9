// Batched 8-bit product with zero points, 32-bit indices and a saturated
// result.
#include "../harness.h"

__attribute__((noinline)) void kernel(uint32_t batch, uint32_t m, uint32_t n,
                                      uint32_t k, const uint8_t *a, int a_zero,
                                      const uint8_t *b, int b_zero,
                                      uint8_t *out) {
  for (uint32_t s = 0; s < batch; s++)
    for (uint32_t i = 0; i < m; i++)
      for (uint32_t j = 0; j < n; j++) {
        int32_t acc = 0;
        for (uint32_t p = 0; p < k; p++)
          acc += (a[(s * m + i) * k + p] - a_zero) *
                 (b[(s * k + p) * n + j] - b_zero);
        acc = acc / 2048 + 128;
        if (acc < 0)
          acc = 0;
        if (acc > 255)
          acc = 255;
        out[(s * m + i) * n + j] = (uint8_t)acc;
      }
}

int main(void) {
  size_t batch = opaque(24), m = opaque(200), n = opaque(240), k = opaque(300);
  uint8_t *a = random_bytes(batch * m * k), *b = random_bytes(batch * k * n),
          *out = alloc(batch * m * n);
  double t = now();
  kernel(batch, m, n, k, a, opaque(127), b, opaque(129), out);
  t = now() - t;
  absorb(out, batch * m * n);
  free(a);
  free(b);
  free(out);
  report(t);
}
