// Integer updates of one cell may run in any order; others keep theirs.
// RUN: %compare %s %native
// RUN: %compare %s %native --with='force tile-sizes=4' --results-only

#include "../Inputs/harness.h"

// No sum overflows down the columns; some do along the rows.
KERNEL int total(int n, const int (*a)[n]) {
  int sum = 0;
  // OPTIMIZED: interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

KERNEL void intervals(int n, int (*best)[n]) {
  // OPTIMIZED: interchanged
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      best[i][j] = best[i][j] > best[i][j - 1] ? best[i][j] : best[i][j - 1];
      for (int k = i + 1; k < j; k++) {
        int split = best[i][k] + best[k + 1][j];
        best[i][j] = best[i][j] > split ? best[i][j] : split;
      }
    }
}

// Two operators do not commute, nor does a sum that is read on the way.
KERNEL void mixed(int n, const int (*a)[n], unsigned *cell, unsigned *seen) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++)
      cell[0] += (unsigned)a[i][j];
    cell[0] ^= (unsigned)a[j][j];
    for (int i = 0; i < n; i++)
      cell[1] += (unsigned)a[i][j];
    seen[j] = cell[1];
  }
}

KERNEL float ordered(int n, const float (*a)[n]) {
  float sum = 0;
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    size_t cells = (size_t)n * n;
    int (*a)[n + !n] = (void *)ints(cells);
    for (int i = 0; i < n / 2 * 2; i++)
      for (int j = 0; j < n; j++)
        a[i][j] += i % 2 ? -2000000000 : 2000000000;
    TRY(printf("%d\n", total(n, a)));
    TRY(intervals(n, (void *)ints(cells)));
    TRY(mixed(n, (void *)ints(cells), (void *)ints(2), (void *)ints(n)));
    TRY(printf("%a\n", ordered(n, (void *)floats(cells))));
  }
}
