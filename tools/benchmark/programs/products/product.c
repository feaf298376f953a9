// Square product of REAL matrices: plain loops, or the CBLAS routine GEMM.
#include "../harness.h"

#ifndef REAL
#define REAL double
#endif

#ifdef GEMM
#include <cblas.h>

__attribute__((noinline)) void kernel(int n, const REAL *a, const REAL *b,
                                      REAL *c) {
  GEMM(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c,
       n);
}
#else
__attribute__((noinline)) void kernel(int n, const REAL *a, const REAL *b,
                                      REAL *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      REAL sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
#endif

int main(int argc, char **argv) {
  int n = size_argument(argc, argv);
  size_t bytes = sizeof(REAL) * n * n;
  REAL *a = alloc(bytes), *b = alloc(bytes), *c = alloc(bytes);
  for (int i = 0; i < n * n; i++) {
    a[i] = unit();
    b[i] = unit() - 0.5;
  }
  // The best try in half a second, so that no library is judged by its set-up.
  long calls = repetitions(1e8, (double)n * n * n);
  double best = 0, spent = 0;
  while (spent < 0.5) {
    double t = now();
    for (long r = 0; r < calls; r++)
      kernel(n, a, b, c);
    t = now() - t;
    if (spent == 0 || t < best)
      best = t;
    spent += t;
  }
  absorb(c, bytes);
  free(a);
  free(b);
  free(c);
  report(best);
}
