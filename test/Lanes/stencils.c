// Loops with lanes of their own: aligned stores, ends that overlap, rows that
// share their loads, and windows that slide.
// RUN: %compare %s --with=force
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

KERNEL void jacobi(int steps, int n, int m, double *a, double *b) {
  // OPTIMIZED: vectorized
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i * m + j] = (a[(i - 1) * m + j] + a[(i + 1) * m + j] +
                        a[i * m + j - 1] + a[i * m + j + 1]) /
                       4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i * m + j] = (b[(i - 1) * m + j] + b[(i + 1) * m + j] +
                        b[i * m + j - 1] + b[i * m + j + 1]) /
                       4;
  }
}

// A cell that two vectors cover must be updated once.
KERNEL void in_place(int n, int m, const float *u, float *old) {
  // OPTIMIZED: vectorized
  for (int i = 1; i < n - 1; i++)
    for (int j = 2; j < m - 1; j++)
      old[i * m + j] = u[i * m + j - 2] + u[i * m + j + 1] - old[i * m + j] +
                       u[(i - 1) * m + j] + u[(i + 1) * m + j];
}

// The last window ends where the array does.
KERNEL void along_rows(int n, int m, const float *in, float *out) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      out[i * m + j] = in[i * m + j - 1] + in[i * m + j] + in[i * m + j + 1];
}

// Each row waits for the one before, so two cannot load before they store.
KERNEL void downwards(int n, int m, const double *w, double *a) {
  // OPTIMIZED
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] = a[(i - 1) * m + j] + w[i * m + j] - w[(i - 1) * m + j];
}

// A choice of planes and one of rows, in a flat index with clamped borders.
KERNEL void clamped(int l, int n, int m, const float *in, float *out) {
  // OPTIMIZED: vectorized, split
  for (int z = 0; z < l; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < m; x++) {
        int here = x + y * m + z * m * n;
        int left = x == 0 ? here : here - 1;
        int up = y == 0 ? here : here - m;
        int below = z == 0 ? here : here - m * n;
        int above = z == l - 1 ? here : here + m * n;
        out[here] = in[left] + in[up] * in[below] - in[above];
      }
}

DRIVER int main(void) {
  for (int n = 2; n < 12; n += 3)
    for (int m = 1; m < 70; m += 1 + m / 20) {
      TRY_CELLS(jacobi(3, n, m, doubleCells(n * m), doubleCells(n * m)));
      TRY_CELLS(in_place(n, m, floatCells(n * m), floatCells(n * m)));
      TRY_CELLS(along_rows(n, m, floatCells(n * m), floatCells(n * m)));
      TRY_CELLS(clamped(3, n, m, floatCells(3 * n * m), floatCells(3 * n * m)));
      TRY_CELLS(downwards(n, m, doubleCells(n * m), doubleCells(n * m)));
    }
}
