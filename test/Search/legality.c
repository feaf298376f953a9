// Each nest invites an order that its dependences forbid.
// RUN: %compare %s --with=force --with='force candidate=distributed tile-sizes=4' --with='force candidate=fused tile-sizes=4' --with='force candidate=skewed tile-sizes=4' --with='force candidate=isl-fused tile-sizes=4' --with='force candidate=isl-distributed tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void no_interchange(int n, double *a) {
  // OPTIMIZED
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      a[j * n + i] += a[(j + 1) * n + i - 1];
}

KERNEL void no_fusion(int n, double *a, double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[i * n + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] *= a[(n - 1 - i) * n + n - 1 - j];
}

KERNEL void no_distribution(int n, double *a, double *b) {
  // OPTIMIZED
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] += b[j * n + i - 1];
      b[j * n + i] *= a[i * n + j];
    }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(no_interchange(n, doubles(n * n)));
    TRY(no_fusion(n, doubles(n * n), doubles(n * n)));
    TRY(no_distribution(n, doubles(n * n), doubles(n * n)));
  }
}
