// In a table whose cells follow from their neighbours, each lane has a row, and
// is one step behind the lane before.
// RUN: %compare %s
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

static int least(int a, int b) { return a < b ? a : b; }
static int most(int a, int b) { return a > b ? a : b; }

KERNEL void rolling(int n, int m, const int *a, const int *b, int *row) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    int corner = row[0];
    row[0] = i + 1;
    for (int j = 1; j <= m; j++) {
      int above = row[j];
      row[j] = least(corner + (a[i] != b[j - 1]), least(above, row[j - 1]) + 1);
      corner = above;
    }
  }
}

KERNEL void swapped(int n, int m, const int *a, const int *b, int *last,
                    int *next) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    for (int j = 1; j <= m; j++)
      next[j] = a[i] == b[j - 1] ? last[j - 1] + 1 : most(last[j], next[j - 1]);
    int *other = last;
    last = next;
    next = other;
  }
}

KERNEL void table(int n, int m, const double *cost, double *t) {
  // OPTIMIZED: vectorized
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      t[i * (m + 1) + j] =
          (t[(i - 1) * (m + 1) + j] + t[i * (m + 1) + j - 1]) / 3 +
          t[(i - 1) * (m + 1) + j - 1] * cost[j - 1];
}

// The best cell of all is a reduction beside the recurrence.
KERNEL int best(int n, int m, const int *a, const int *b, int *row) {
  int top = 0;
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    int corner = 0, left = 0;
    for (int j = 0; j < m; j++) {
      int above = row[j];
      left = most(most(corner + (a[i] == b[j] ? 3 : -2), 0),
                  most(above, left) - 1);
      row[j] = left;
      corner = above;
      top = most(top, left);
    }
  }
  return top;
}

DRIVER int main(void) {
  FOR_SIZES(n)
    FOR_SIZES(m) {
      rolling(n, m, below(4, n), below(4, m), below(50, m + 1));
      swapped(n, m, below(4, n), below(4, m), below(9, m + 1), below(9, m + 1));
      printf("%d\n", best(n, m, below(4, n), below(4, m), below(5, m)));
      finishCells("integers");
      TRY_CELLS(table(n, m, doubleCells(m), doubleCells((n + 1) * (m + 1))));
    }
}
