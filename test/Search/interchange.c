// RUN: %compare %s --with='force tiling=false register-tiling=false' --with=

#include "../Inputs/harness.h"

KERNEL void columns(int n, double *a, const double *b) {
  // OPTIMIZED: interchanged
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(columns(n, doubles(n * n), doubles(n * n)));
  int n = 1200;
  TRY(columns(n, doubles(n * n), doubles(n * n)));
}
