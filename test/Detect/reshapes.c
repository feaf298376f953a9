// A cube that is also taken as a matrix splits its region, in place of failing the
// guard each time.
// RUN: %compare %s | FileCheck %s
// CHECK: because they take cube in two shapes

#include "../Inputs/harness.h"

KERNEL void filter(long steps, long n, const double *f, double *cube) {
  for (long step = 0; step < steps; step++) {
    // OPTIMIZED
    for (long row = 0; row < n * n; row++)
      for (long k = 0; k < n; k++)
        cube[row * n + k] *= f[k];
    // OPTIMIZED
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        for (long k = 0; k < n; k++)
          cube[(i * n + j) * n + k] += f[i] * f[j];
  }
}

DRIVER int main(void) {
  for (long n = 0; n < 20; n += 3)
    TRY(filter(2, n, doubles(n), doubles(n * n * n)));
}
