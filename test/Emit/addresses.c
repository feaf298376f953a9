// Rows of several arrays share the distances between them, and keep their cells.
// RUN: %compare %s %native --with=force --with='force scheduler=none'
// RUN: %cc -O3 %s -S -emit-llvm -o - -mllvm -polyloom-force \
// RUN:   | FileCheck %s --implicit-check-not=polyloom-addresses
// CHECK: define {{.*}} @mix.polyloom
// CHECK: freeze ptr

#include "../Inputs/harness.h"

KERNEL void mix(long n, long m, float *out, const float *a, const float *b,
                const double *wide) {
  // OPTIMIZED
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      out[i * n + j] = a[(i - 1) * n + j + 1] * b[(i - 1) * n + j - 1] +
                       a[(i + 1) * n + j] * b[(i + 1) * n + j + 1] +
                       a[i * n + n - j] +
                       (float)(wide[(i - 1) * m + j] - wide[(i + 1) * m + j]);
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(mix(n, n + 3, floats(n * n), floats(n * n), floats(n * n),
            doubles(n * (n + 3))));
}
