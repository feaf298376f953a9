// Under fast-math, LLVM divides vectors by an estimate, and the remainder of a
// loop exactly. One program still gives the same bits at any thread count.
// REQUIRES: openmp
// DEFINE: %{run} = %compare %s %native -fopenmp --threads=1,2,3,7 --inexact
// RUN: %{run} -ffast-math --with='force parallel' --with=parallel
// RUN: %{run} -ffp-contract=fast --with='force parallel' --with=parallel

#include "../Inputs/harness.h"

KERNEL void ratios(long n, const float *a, const float *b, float *out) {
  // THREADS
  for (long i = 0; i < n; i++)
    out[i] = a[i] / b[i] + a[i] * b[i] / (b[i] + 3);
}

KERNEL void relax(long steps, long n, float *a, float *b) {
  // THREADS
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      b[i] = (a[i - 1] + a[i + 1]) / (a[i] + 2);
    for (long i = 1; i < n - 1; i++)
      a[i] = (b[i - 1] * b[i + 1] + 1) / (b[i] + 1);
  }
}

DRIVER int main(void) {
  long n = 3000017;
  for (int run = 0; run < 3; run++) {
    TRY(relax(40, n / 4, floats(n / 4), floats(n / 4)));
    TRY(ratios(n, floats(n), floats(n), floats(n)));
  }
}
