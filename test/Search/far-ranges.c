// Loops over ranges that a parameter moves apart are not fused: tiles would walk
// the gap between them, which here is 2^39 long.
// RUN: %compare %s --with='force candidate=fused tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void both(long base, int n, const double *a, double *x, double *y) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i * n + j] = a[i * n + j] + 1;
  for (long i = base; i < base + n; i++)
    for (int j = 0; j < n; j++)
      y[(i - base) * n + j] = a[(i - base) * n + j] / 3;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    size_t cells = (size_t)n * n;
    TRY(both(1L << 39, n, doubles(cells), doubles(cells), doubles(cells)));
  }
}
