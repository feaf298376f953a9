// What cannot be modelled ends the SCoP, and loses no nest beside or inside it.
// RUN: %compare %s

#include "../Inputs/harness.h"

KERNEL void steps(int n, double *a, double *b) {
  for (int t = 0; t < n / 4; t++) {
    // OPTIMIZED
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i * n + j] += b[j * n + i];
    show("step", a, n * sizeof *a);
    // OPTIMIZED
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        b[i * n + j] -= a[j * n + i] / 2;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(steps(n, doubles(n * n), doubles(n * n)));
}
