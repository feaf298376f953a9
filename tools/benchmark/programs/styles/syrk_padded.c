// Lower-triangular rank-k update with unsigned indices and padded rows.
#include "../harness.h"

__attribute__((noinline)) void kernel(unsigned n, unsigned k, double alpha,
                                      const double *a, unsigned lda,
                                      double beta, double *c, unsigned ldc) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j <= i; j++) {
      double sum = 0;
      for (unsigned p = 0; p < k; p++)
        sum += a[i * lda + p] * a[j * lda + p];
      c[i * ldc + j] = alpha * sum + beta * c[i * ldc + j];
    }
}

int main(void) {
  size_t n = opaque(850), k = opaque(700), lda = opaque(712), ldc = opaque(856);
  double *a = random_doubles(n * lda), *c = random_doubles(n * ldc);
  double t = now();
  kernel(n, k, 1.5, a, lda, 0.25, c, ldc);
  t = now() - t;
  absorb(c, n * ldc * sizeof *c);
  free(a);
  free(c);
  report(t);
}
