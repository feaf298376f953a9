// Rows are checked at run time; rows that coincide run the original loops.
// RUN: %compare %s

#include "../Inputs/harness.h"

KERNEL void product(int n, double **a, double **b, double **c) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

DRIVER static double **rows(int n, double **table) {
  for (int i = 0; i < n; i++)
    table[i] = doubles(n);
  return table;
}

DRIVER int main(void) {
  double *a[70], *b[70], *c[70];
  FOR_SIZES(n)
    TRY(product(n, rows(n, a), rows(n, b), rows(n, c)));
  rows(9, c);
  c[7] = c[2];
  TRY(product(9, rows(9, a), rows(9, b), c));
  rows(9, c);
  rows(9, b);
  b[8] = c[0];
  TRY(product(9, rows(9, a), b, c));
}
