// Nests whose new code is the same share it, and keep their own records. The
// names of arrays do not count, but a sign does.
// RUN: %compare %s %native --with= --with=force
// RUN: %cc -O3 -g %native -S %s -o - | grep '^[a-z]*\.polyloom:' \
// RUN:   | FileCheck %s --implicit-check-not=second
// CHECK: first.polyloom
// CHECK: other.polyloom

#include "../Inputs/harness.h"

KERNEL void first(long n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void second(long m, const double *x, const double *y, double *z) {
  // OPTIMIZED
  for (long i = 0; i < m; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < m; k++)
        z[i * m + j] += x[i * m + k] * y[k * m + j];
}

KERNEL void other(long n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] -= a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(first(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(second(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(other(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
}
