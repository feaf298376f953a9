// BLAS-style float GEMM with size_t indices, padded leading dimensions and a
// scalar accumulator.
#include "../harness.h"

__attribute__((noinline)) void kernel(size_t M, size_t N, size_t K, float alpha,
                                      const float *a, size_t lda,
                                      const float *b, size_t ldb, float beta,
                                      float *c, size_t ldc) {
  for (size_t m = 0; m < M; m++)
    for (size_t n = 0; n < N; n++) {
      float s = 0;
      for (size_t k = 0; k < K; k++)
        s += a[m * lda + k] * b[k * ldb + n];
      c[m * ldc + n] = alpha * s + beta * c[m * ldc + n];
    }
}

int main(void) {
  size_t M = opaque(800), N = opaque(900), K = opaque(850);
  size_t lda = K + opaque(6), ldb = N + opaque(12), ldc = N + opaque(4);
  float *a = alloc(4 * M * lda), *b = alloc(4 * K * ldb),
        *c = alloc(4 * M * ldc);
  for (size_t i = 0; i < M * lda; i++)
    a[i] = unit();
  for (size_t i = 0; i < K * ldb; i++)
    b[i] = unit() - 0.5;
  for (size_t i = 0; i < M * ldc; i++)
    c[i] = unit();
  double t = now();
  kernel(M, N, K, 1.25f, a, lda, b, ldb, 0.5f, c, ldc);
  t = now() - t;
  absorb(c, 4 * M * ldc);
  free(a);
  free(b);
  free(c);
  report(t);
}
