// Scratch arrays that are declared outside the loop over lines get a copy for
// each lane, also where routines fill and read them.
// RUN: %compare %s
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

static void solve(int m, int stride, const double *off, const double *diagonal,
                  double *factor, double *x) {
  double pivot = diagonal[0];
  x[0] /= pivot;
  for (int k = 1; k < m; k++) {
    factor[k] = off[k - 1] / pivot;
    pivot = diagonal[k] - off[k - 1] * factor[k];
    x[k * stride] = (x[k * stride] - off[k - 1] * x[(k - 1) * stride]) / pivot;
  }
  for (int k = m - 2; k >= 0; k--)
    x[k * stride] -= factor[k + 1] * x[(k + 1) * stride];
}

KERNEL void columns(int n, int m, const double *mix, double *x) {
  double off[m], diagonal[m], factor[m];
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) {
      off[k] = -mix[k * n + i];
      diagonal[k] = 3 + mix[k * n + i];
    }
    solve(m, n, off, diagonal, factor, x + i);
  }
}

// The array is read afterwards, and must hold the last line.
KERNEL double kept(int n, int m, const double *a, double *b) {
  double sums[m];
  sums[m - 1] = 0;
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    sums[0] = a[i];
    for (int k = 1; k < m; k++)
      sums[k] = sums[k - 1] / 3 + a[k * n + i];
    for (int k = 0; k < m; k++)
      b[k * n + i] = sums[m - 1 - k];
  }
  return sums[m - 1];
}

// Each line reads what the one before left.
KERNEL void carried(int n, int m, const double *a, double *b) {
  double sums[m];
  memset(sums, 0, sizeof sums);
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    for (int k = 1; k < m; k++)
      sums[k] = sums[k - 1] / 3 + a[k * n + i];
    for (int k = 0; k < m; k++)
      b[k * n + i] = sums[k];
    sums[0] = sums[m - 1];
  }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    for (int m = 1; m < 50; m = 2 * m + m / 4) {
      TRY_CELLS(columns(n, m, doubleCells(n * m), doubleCells(n * m)));
      TRY_CELLS(*doubleCells(1) =
                    kept(n, m, doubleCells(n * m), doubleCells(n * m)));
      TRY_CELLS(carried(n, m, doubleCells(n * m), doubleCells(n * m)));
    }
}
