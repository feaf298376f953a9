// One iteration of the inner loop overwrites what all the others read.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

// Negative weights make the value at the pivot really change.
KERNEL void paths(int n, double *d) {
  // OPTIMIZED: split
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double via = 0.25 * d[i * n + k] - 0.5 * d[k * n + j];
        d[i * n + j] = via < d[i * n + j] ? via : d[i * n + j];
      }
}

KERNEL void by_diagonal(int n, double *a) {
  // OPTIMIZED: split
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] /= a[i * n + i];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(paths(n, doubles(n * n)));
    TRY(by_diagonal(n, doubles(n * n)));
  }
}
