// The nest that tests of options and compiler modes share.
#include "harness.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  TRY(product(211, doubles(211 * 211), doubles(211 * 211), doubles(211 * 211)));
  return 0;
}
