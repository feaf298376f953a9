// An operand that a loop around a product does not change is packed once. The
// others are packed again, even if their blocks have the same ends.

// RUN: %compare %s --with=force %native
// RUN: %if openmp %{ %compare %s --with='force parallel' --threads=3 \
// RUN:   %native -fopenmp %}
#include "../Inputs/harness.h"

KERNEL void same_right(int count, int m, int n, float (*c)[m][n],
                       float (*a)[m][n], float (*w)[n]) {
  // OPTIMIZED: packed
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[b][i][j] += a[b][i][k] * w[k][j];
}

KERNEL void same_left(int count, int m, int n, float (*c)[m][n], float (*w)[m],
                      float (*a)[m][n]) {
  // OPTIMIZED: packed
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < m; k++)
          c[b][i][j] += w[i][k] * a[b][k][j];
}

KERNEL void changed_between(int count, int m, int n, float (*c)[m][n],
                            float (*a)[m][n], float (*w)[n]) {
  // OPTIMIZED: packed
  for (int b = 0; b < count; b++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[b][i][j] += a[b][i][k] * w[k][j];
    for (int j = 0; j < n; j++)
      w[0][j] = c[b][0][j] / 64;
  }
}

KERNEL void scaled_by_turn(int count, int m, int n, float (*c)[m][n],
                           float (*a)[m][n], float (*w)[n]) {
  // OPTIMIZED: packed
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[b][i][j] += a[b][i][k] * (w[k][j] + b);
}

DRIVER static void *some(int count) { return floats(count); }

DRIVER int main(void) {
  for (int n = 1; n < 500; n = 3 * n + 2) {
    int m = n / 2 + 3, all = 4 * m * n;
    TRY(same_right(4, m, n, some(all), some(all), some(n * n)));
    TRY(same_left(4, m, n, some(all), some(m * m), some(all)));
    TRY(changed_between(4, m, n, some(all), some(all), some(n * n)));
    TRY(scaled_by_turn(4, m, n, some(all), some(all), some(n * n)));
  }
}
