// A nest inside the user's parallel region is optimized like any other.
// REQUIRES: openmp
// RUN: env OMP_NUM_THREADS=2 %compare %s -fopenmp

#include "../Inputs/harness.h"

KERNEL void batch(int count, int n, const double *a, const double *b,
                  double *c) {
#pragma omp parallel
  {
#pragma omp single
    // OPTIMIZED
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
#pragma omp for
    for (int t = 1; t < count; t++) {
      double *out = c + t * n * n;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++)
            out[i * n + j] += a[i * n + k] * b[j * n + k];
    }
  }
}

// RUN: env OMP_NUM_THREADS=2 %t.0 2>&1 | FileCheck %s
// CHECK-COUNT-2: in batch.omp_outlined{{.*}}: optimized {{[1-9][0-9]*}} runs
DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(batch(5, n, doubles(n * n), doubles(n * n), doubles(5 * n * n)));
}
