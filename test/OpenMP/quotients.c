// LLVM's vectorizer tries the stride n at 1 in a loop of this worker. If it could
// see into the ends of the box, it would then divide by zero.
// RUN: %compare %s --with='force parallel cache-sizes=512,2048,8192' \
// RUN:   --threads=2,3 %native -fopenmp
#include "../Inputs/harness.h"

KERNEL void closure(int n, double *a) {
  // THREADS
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (a[i * n + k] < 0.5 && a[k * n + j] > 0.75) {
          double mean = (a[i * n + k] + a[k * n + j]) * 0.5;
          a[i * n + j] = a[i * n + j] > mean ? a[i * n + j] : mean;
        }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(closure(n, doubles((size_t)n * n)));
}
