// Loop bounds, steps and affine conditions.
// RUN: %compare %s --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void triangular(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i + 1; j++)
      a[i * n + j] += b[j * n + i];
}

KERNEL void banded(int n, int w, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = i - w > 0 ? i - w : 0; j < (i + w < n ? i + w : n); j++)
      a[i * n + j] += b[j * n + i];
}

KERNEL void stepped(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 1; i < n; i += 3)
    for (int j = 0; j < n; j += 2)
      a[i * n + j] += b[j * n + i];
}

KERNEL void downward(int n, double *a) {
  // OPTIMIZED
  for (int i = n - 2; i >= 0; i--)
    for (int j = n - 1; j >= 0; j -= 2)
      a[i * n + j] += a[(i + 1) * n + j];
}

KERNEL void negative(int low, int high, double *a, const double *b) {
  // OPTIMIZED
  for (int i = low; i <= high; i++)
    for (int j = low; j <= high; j++)
      a[i - low] += b[j - low] * i;
}

KERNEL void conditions(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i + j < n && j != 3)
        a[i * n + j] += b[j * n + i];
      else if (i > 2 * j || i == j)
        a[i * n + j] = -1;
    }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(triangular(n, doubles(n * n), doubles(n * n)));
    TRY(banded(n, 6, doubles(n * n), doubles(n * n)));
    TRY(stepped(n, doubles(n * n), doubles(n * n)));
    TRY(downward(n, doubles(n * n)));
    TRY(negative(-9, n - 10, doubles(n), doubles(n)));
    TRY(conditions(n, doubles(n * n), doubles(n * n)));
  }
}
