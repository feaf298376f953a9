// A row that each outer iteration reuses keeps its last contents.
// RUN: %compare %s --with=force --with='force candidate=distributed tile-sizes=4' --with='force max-scratch=65536'

#include "../Inputs/harness.h"

KERNEL void rotate(int n, double *a, const double *c, double *row) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += a[i * n + k] * c[k * n + j];
    }
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[j] / 2;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(rotate(n, doubles(n * n), doubles(n * n), doubles(n)));
}
