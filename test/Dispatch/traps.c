// Where floating-point exceptions trap, the old loops run: the new ones compute
// on idle lanes, and ahead of conditions.
// REQUIRES: x86_64
// RUN: %compare %s %native

#include "../Inputs/harness.h"

#include <fenv.h>

int feenableexcept(int);

KERNEL void distances(int n, double *d, const double *p, const double *q) {
  // OPTIMIZED: vectorized
  // FALLBACK: floating-point exceptions trap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        double u = p[i * n + k], v = q[k * n + j];
        d[i * n + j] += (u - v) * (u - v) / (u + v);
      }
}

// LLVM does not vectorize a flat loop, and so never divides by the zeros.
KERNEL void flat(long n, long m, float *restrict r, const float *a) {
  // FALLBACK: floating-point exceptions trap
  for (long t = 0; t < n * m; t++) {
    long at = t / m * (m + 1) + t % m;
    r[at] += a[at] != 0 ? r[at] / a[at] : 0;
  }
}

// Integers raise nothing.
KERNEL void counts(int n, int *c, const int *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[i * n + j] += a[i * n + j];
}

DRIVER int main(void) {
  TRY(distances(21, doubles(21 * 21), doubles(21 * 21), doubles(21 * 21)));
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  FOR_SIZES(n) {
    TRY(distances(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    float *zeros = floats(n * 71);
    for (int i = 0; i < n * 71; i += 3)
      zeros[i] = 0;
    TRY(flat(n, 70, floats(n * 71), zeros));
    TRY(counts(n, ints(n * n), ints(n * n)));
  }
}
