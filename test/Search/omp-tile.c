// The tiles of `omp tile` stay, where those that are written out are undone.
// REQUIRES: openmp
// RUN: %compare %s --with=force -fopenmp -ffp-contract=off 2>&1 | FileCheck %s
#include "../Inputs/harness.h"

KERNEL void asked(int n, double *c, const double *a, const double *b) {
  // CHECK: in 'asked':
  // CHECK-NOT: packed
  // CHECK-SAME: [-Rpass
#pragma omp tile sizes(8, 16, 8)
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))

KERNEL void written(int n, double *c, const double *a, const double *b) {
  // OPTIMIZED: packed
  for (int ii = 0; ii < n; ii += 8)
    for (int jj = 0; jj < n; jj += 16)
      for (int kk = 0; kk < n; kk += 8)
        for (int i = ii; i < LEAST(n, ii + 8); i++)
          for (int j = jj; j < LEAST(n, jj + 16); j++)
            for (int k = kk; k < LEAST(n, kk + 8); k++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(asked(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(written(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
}
