// Files of version 1 still fit the nests that are now rewritten before they are
// scheduled. Inputs/version1 has the exports of the first release.
// RUN: %compare %s --with='import jscop-dir=%S/Inputs/version1'

#include "../Inputs/harness.h"

KERNEL void blocked(int n, const double *a, double *b) {
  // OPTIMIZED: imported
  for (int ii = 0; ii < n; ii += 16)
    for (int j = 0; j < n; j++)
      for (int i = ii; i < (ii + 16 < n ? ii + 16 : n); i++)
        b[j * n + i] = a[i * n + j];
}

KERNEL void chain(int n, int (*cost)[n]) {
  // OPTIMIZED: imported
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      cost[i][i + length] = 1 << 30;
      for (int k = i; k < i + length; k++)
        if (cost[i][k] + cost[k + 1][i + length] < cost[i][i + length])
          cost[i][i + length] = cost[i][k] + cost[k + 1][i + length];
    }
}

KERNEL void routes(int n, int *d) {
  // OPTIMIZED: imported
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] != 7 && d[k * n + j] / 2 < d[i * n + j])
          d[i * n + j] = (d[i * n + k] + d[k * n + j]) / 2;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(blocked(n, doubles(n * n), doubles(n * n)));
    TRY(chain(n, (void *)ints(n * n)));
    TRY(routes(n, ints(n * n)));
  }
}
