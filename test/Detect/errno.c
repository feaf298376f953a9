// errno ends as the last failure in source order left it.
// RUN: %compare %s --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

#include <errno.h>
#include <math.h>

KERNEL void roots(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = sqrt(b[j * n + i]);
}

KERNEL void logarithms(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = log(b[j * n + i]);
}

DRIVER int main(void) {
  int n = 19;
  for (int bad = 0; bad < 4; bad++) {
    double *b = doubles(n * n);
    // Rows and columns disagree about which of these comes last.
    if (bad & 1)
      b[2 * n + 15] = -1;
    if (bad & 2)
      b[15 * n + 2] = 0;
    errno = EINTR;
    roots(n, doubles(n * n), b);
    printf("%d\n", errno);
    errno = EINTR;
    logarithms(n, doubles(n * n), b);
    printf("%d\n", errno);
    finish("results");
  }
}
