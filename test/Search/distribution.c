// RUN: %compare %s --with='force candidate=distributed' --with='force candidate=isl-distributed'

#include "../Inputs/harness.h"

KERNEL void opposed(int n, double *a, double *b) {
  // OPTIMIZED: distributed
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] += a[(i - 1) * n + j];
      b[j * n + i] *= 3;
    }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(opposed(n, doubles(n * n), doubles(n * n)));
}
