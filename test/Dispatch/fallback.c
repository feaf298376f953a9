// When an assumption fails, the original loops run and the profile names it.
// RUN: %compare %s --with='force tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void overlap(int n, double *a, const double *b) {
  // OPTIMIZED
  // FALLBACK: a and b overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}

KERNEL void short_rows(int n, int ld, double *a) {
  // OPTIMIZED
  // FALLBACK: a subscript of a leaves its row
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * ld + i] = a[j * ld + i] / 2 + i;
}

KERNEL void wrapping(unsigned n, unsigned char first, double *a) {
  // OPTIMIZED
  // FALLBACK: wrap
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      a[(unsigned char)(first + j)] += 1.0 / (i + 1);
}

DRIVER int main(void) {
  int n = 17;
  // From touching below, through sharing one element, to touching above.
  for (int shift = -n * n; shift <= n * n; shift++) {
    double *a = doubles(3 * n * n) + n * n;
    TRY(overlap(n, a, a + shift));
  }
  for (int ld = 0; ld < n + 2; ld++)
    TRY(short_rows(n, ld, doubles(n * (n + 2))));
  for (int first = 0; first < 256; first++)
    TRY(wrapping(n, first, doubles(256)));
}
