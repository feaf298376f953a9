// RUN: %compare %s --with='force candidate=skewed tile-sizes=4' --with='force candidate=skewed' --with='force candidate=isl-fused tile-sizes=3,5'

#include "../Inputs/harness.h"

KERNEL void seidel(int steps, int n, double *a) {
  // OPTIMIZED: skewed, tiled
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = (a[(i - 1) * n + j] + a[(i + 1) * n + j] +
                        a[i * n + j - 1] + a[i * n + j + 1]) /
                       4;
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(seidel(11, n, doubles(n * n)));
}
