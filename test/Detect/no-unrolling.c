// A wish not to unroll is no wish to leave the loop alone.
// RUN: %compare %s -fno-unroll-loops
// RUN: clang -O1 -emit-llvm -c %s -o - \
// RUN:   | %opt -passes=polyloom -pass-remarks=polyloom -disable-output 2>&1 \
// RUN:   | FileCheck %s
// CHECK-COUNT-2: optimized loop nest

#include "../Inputs/harness.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void columns(int n, const float *restrict a, float *restrict sums) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
#pragma nounroll
    for (int i = 0; i < n; i++)
      sums[j] += a[i * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(columns(n, floats(n * n), floats(n)));
  }
}
