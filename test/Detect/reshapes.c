// A cube that is also taken as a matrix splits its region, in place of failing the
// guard each time. So does a vector that is also cut into heads.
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

KERNEL void heads(long steps, long n, long count, long size, const double *w,
                  double *line) {
  for (long step = 0; step < steps; step++) {
    // OPTIMIZED
    for (long i = 0; i < n; i++)
      for (long k = 0; k < n; k++)
        line[i] += w[k * n + i];
    // OPTIMIZED
    for (long head = 0; head < count; head++)
      for (long i = 0; i < size; i++)
        line[head * size + i] *= w[i];
  }
}

DRIVER int main(void) {
  for (long n = 0; n < 20; n += 3) {
    TRY(filter(2, n, doubles(n), doubles(n * n * n)));
    TRY(heads(2, 3 * n, 3, n, doubles(9 * n * n), doubles(3 * n)));
  }
}
