// Under -ffp-contract=fast the back end fuses whatever meets in a block. New
// loops may bring a product to a sum that the old ones keep from it.
// REQUIRES: fma
// RUN: %compare %s %native -ffp-contract=fast --inexact --with= \
// RUN:   --pins=original,model,1,2,3

#include "../Inputs/harness.h"

KERNEL void scale(long n, const float *a, const float *b, float *restrict t,
                  float *restrict out) {
  // OPTIMIZED
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      t[j * n + i] = a[j * n + i] * b[j];
    for (long j = 0; j < n; j++)
      out[j * n + i] = t[j * n + i] + out[j * n + i] - b[i] * a[j * n + i];
  }
}

KERNEL void project(long n, const float *a, const float *x, float *y) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[i] = y[i] * x[j] - a[i * n + j] * x[i];
}

DRIVER int main(void) {
  for (long n = 9; n < 400; n = 2 * n + 1) {
    TRY(scale(n, floats(n * n), floats(n), floats(n * n), floats(n * n)));
    TRY(project(n, floats(n * n), floats(n), floats(n)));
  }
}
