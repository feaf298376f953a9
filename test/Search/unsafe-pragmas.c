// clang calls more loops parallel than are. Their dependences stay.
// REQUIRES: openmp
// RUN: %ir %s -fopenmp | %inspect='print<polyloom-deps>' -polyloom-force 2>&1 | FileCheck %s
// RUN: %compare %s %native --with=force --threads=1 --results-only -fopenmp -fno-vectorize -Wno-pass-failed
#include "../Inputs/harness.h"

// CHECK: SCoP in 'chunks
KERNEL void chunks(int n, double *a, const double *b, const int *at) {
#pragma omp parallel for schedule(dynamic, 64) num_threads(1)
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      a[at[j] * n + k] += b[j * n + k];
}

// CHECK: SCoP in 'outer
KERNEL void outer(int n, double *a, const double *b, const int *at) {
#pragma omp simd reduction(+ : a[ : 64])
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      a[at[k] & 63] += b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int *at = malloc((n + 1) * sizeof *at);
    for (int i = 0; i < n; i++)
      at[i] = i / 3;
    TRY(chunks(n, doubles(n * n), doubles(n * n), at));
    TRY(outer(n, doubles(64), doubles(n * n), at));
    free(at);
  }
}
