// Forms that LLVM or the user gives to pointers and checks.
// REQUIRES: llvm-20
// RUN: %compare %s --with=force --with='force tile-sizes=4:3'

#include "../Inputs/harness.h"

#include <stdlib.h>

KERNEL void three_buffers(int steps, int n, double *past, double *now,
                          double *next) {
  // OPTIMIZED
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = 0.3 * (now[i - 1] + now[i + 1]) - 0.1 * past[i];
    double *oldest = past;
    past = now;
    now = next;
    next = oldest;
  }
}

// The check is tight, and the stride is a difference.
KERNEL void cropped(long w, long margin, long size, double *out,
                    const double *in) {
  // OPTIMIZED
  for (long x = 0; x < w - margin; x++)
    for (long y = 0; y < w - margin; y++) {
      if (y * (w - margin) + x >= size)
        abort();
      out[y * (w - margin) + x] = in[y * w + x];
    }
}

KERNEL void cases(int n, int *a, const int *kind) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      switch (kind[i * n + j] & 7) {
      case 2:
        a[i * n + j] += 5;
        break;
      case 5:
        a[j * n + i] -= 3;
        break;
      default:
        break;
      }
}

// The second statement has no iterator for the inner loop of a register tile.
KERNEL void lanes_disagree(int n, int pitch, double *a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++)
      a[i * pitch] = a[k * pitch] * 0.5;
    a[i * pitch] = 1;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(three_buffers(n % 11, n, doubles(n), doubles(n), doubles(n)));
    TRY(cropped(n + 3, 3, n * n, doubles(n * n), doubles((n + 3) * (n + 3))));
    TRY(cases(n, ints(n * n), ints(n * n)));
    TRY(lanes_disagree(n, 2, doubles(2 * n)));
  }
}
