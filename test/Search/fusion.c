// RUN: %compare %s --with='force candidate=fused' --with='force candidate=isl-fused'

#include "../Inputs/harness.h"

KERNEL void aligned(int n, const double *a, double *b, double *c) {
  // OPTIMIZED: fused
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] * 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] += b[i * n + j];
}

// The consumer must lag one row behind.
KERNEL void shifted(int n, const double *a, double *b, double *c) {
  // OPTIMIZED: fused
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] * 3;
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = b[(i - 1) * n + j] + b[(i + 1) * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(aligned(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(shifted(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
}
