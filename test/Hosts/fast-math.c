// Small whole numbers sum exactly in any order, so the bits still must agree.
// RUN: %compare %s %native -ffast-math --with=force --with=

#include "../Inputs/harness.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

DRIVER static double *whole(int n) {
  double *a = doubles(n * n);
  for (int i = 0; i < n * n; i++)
    a[i] = draw();
  return a;
}

DRIVER int main(void) {
  for (int n = 0; n < 300; n = 2 * n + 1)
    TRY(product(n, whole(n), whole(n), doubles(n * n)));
}
