// The time loop is inside the SCoP although it swaps the buffers.
// RUN: %compare %s --with=force --with='force candidate=skewed tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL double *heat(int steps, int n, double *from, double *to) {
  // OPTIMIZED
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        to[i * n + j] = (from[(i - 1) * n + j] + from[(i + 1) * n + j] +
                         from[i * n + j - 1] + from[i * n + j + 1]) /
                        4;
    double *old = from;
    from = to;
    to = old;
  }
  return from;
}

DRIVER int main(void) {
  FOR_SIZES(n)
    for (int steps = 0; steps < 7; steps++) {
      double *a = doubles(n * n);
      TRY(printf("%d\n", heat(steps, n, a, doubles(n * n)) == a));
    }
}
