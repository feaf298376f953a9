// Imperfect nests, runs of nests, and what their statements may hold.
// RUN: %compare %s -fno-math-errno

#include "../Inputs/harness.h"

#include <math.h>
#include <string.h>

KERNEL void imperfect(int n, const double *a, double *x, double *y) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    x[i] = 1;
    for (int j = 0; j < n; j++)
      x[i] += a[j * n + i];
    y[i] = x[i] / 3;
  }
}

KERNEL void guarded(int n, int *a, const int *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (b[j * n + i] % 4 != 0)
        a[i * n + j] /= b[j * n + i] % 4;
}

KERNEL void switched(int n, const int *kind, double *a, double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      switch (kind[i * n + j] & 7) {
      case 1:
        a[j] += 1;
        break;
      case 5:
        b[i] *= 2;
        break;
      case 6:
        b[i] -= a[j];
        break;
      }
}

KERNEL void pure_calls(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = fmax(sqrt(b[j * n + i]), fabs(sin(a[i * n + j])));
}

KERNEL void bulk(int n, double *a, double *b, const double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    memset(a + i * n, 0, n * sizeof *a);
    memcpy(b + i * n, c + i * n, n * sizeof *b);
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[i * n + j] * c[j * n + i];
  }
}

KERNEL void invariant_loads(const int *size, const double *scale, double *a) {
  // OPTIMIZED
  for (int i = 0; i < *size; i++)
    for (int j = 0; j < *size; j++)
      a[j * *size + i] *= *scale;
}

KERNEL void indirect_read(int n, double *a, const double *restrict table,
                          const unsigned char *index) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += table[index[i * n + j]];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(imperfect(n, doubles(n * n), doubles(n), doubles(n)));
    TRY(guarded(n, ints(n * n), ints(n * n)));
    TRY(switched(n, ints(n * n), doubles(n), doubles(n)));
    TRY(pure_calls(n, doubles(n * n), doubles(n * n)));
    TRY(bulk(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(invariant_loads(&n, doubles(1), doubles(n * n)));
    TRY(indirect_read(n, doubles(n * n), doubles(256), bytes(n * n)));
  }
}
