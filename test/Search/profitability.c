// Unforced, a large product runs the new version and a tiny one the old loops.
// RUN: %compare %s %native --with= --with=parallel -fopenmp \
// RUN:   | FileCheck %s

#include "../Inputs/harness.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED: register-tiled
  // FALLBACK: too short
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void already_best(int n, double *a) {
  // CHECK: profitability.c:[[@LINE+1]]:{{.*}} no schedule is expected to be faster
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += 1;
}

// With a sparse operand, the old loops do next to nothing.
KERNEL void skips_zeros(int n, const double *a, const double *b, double *c) {
  // CHECK: profitability.c:[[@LINE+1]]:{{.*}} no schedule is expected to be faster
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (int j = 0; j < n; j++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  for (int n = 2; n < 300; n += 255) {
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(already_best(n, doubles(n * n)));
    TRY(skips_zeros(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
}
