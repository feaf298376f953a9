// The trailing updates of LU and Cholesky are products, between panels.
// RUN: %compare %s %native --with=force --with='force cache-sizes=1024,4096,16384' --with='force tile-sizes=8'

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void lu(int n, double *a) {
  // OPTIMIZED: register-tiled
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

KERNEL void cholesky(int n, double *a) {
  // OPTIMIZED: register-tiled
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
      a[i * n + j] /= a[j * n + j];
    }
    for (int k = 0; k < i; k++)
      a[i * n + i] -= a[i * n + k] * a[i * n + k];
    a[i * n + i] = sqrt(a[i * n + i]);
  }
}

DRIVER static double *dominant(int n) {
  double *a = doubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  return a;
}

DRIVER int main(void) {
  for (int n = 0; n < 300; n += n < 20 ? 1 : 67) {
    TRY(lu(n, dominant(n)));
    TRY(cholesky(n, dominant(n)));
  }
}
