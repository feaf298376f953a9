// One iteration of the inner loop overwrites what all the others read.
// RUN: %compare %s %native
// RUN: %compare %s %native --with='force tile-sizes=4' --results-only

#include "../Inputs/harness.h"

// Negative weights make the value at the pivot really change.
KERNEL void paths(int n, double *d) {
  // OPTIMIZED: split, packed
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double via = 0.25 * d[i * n + k] - 0.5 * d[k * n + j];
        d[i * n + j] = via < d[i * n + j] ? via : d[i * n + j];
      }
}

// The same with a conditional store.
KERNEL void routes(int n, int (*d)[n]) {
  // OPTIMIZED: split, packed
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((d[i][k] + d[k][j]) / 2 < d[i][j])
          d[i][j] = (d[i][k] + d[k][j]) / 2;
}

// LLVM moves the first test out of the last loop, and the load of d[i][k] to its
// end. The row of the pivot is only looked up under that test.
KERNEL void missing_edges(int n, int **d) {
  // OPTIMIZED: split, packed
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] < 300 && d[k][j] < 300 && (d[i][k] + d[k][j]) / 2 < d[i][j])
          d[i][j] = (d[i][k] + d[k][j]) / 2;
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
    TRY(routes(n, (void *)ints(n * n)));
    int *rows[70], *cells = ints(n * n);
    for (int i = 0; i < n; i++)
      rows[i] = cells + (n - 1 - i) * n;
    TRY(missing_edges(n, rows));
    TRY(by_diagonal(n, doubles(n * n)));
  }
}
