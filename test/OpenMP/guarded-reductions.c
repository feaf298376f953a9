// The parts of a reduction are joined only if its guard has held.
// RUN: %compare %s -fopenmp --threads=1,3 --with='force parallel'

#include "../Inputs/harness.h"

KERNEL void count(int n, int *restrict a, int limit, long *restrict above) {
  // THREADS
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] *= 3;
      if (a[i * n + j] > limit)
        ++*above;
    }
}

KERNEL void scale(int n, const int *restrict a, int limit,
                  unsigned *restrict product) {
  // THREADS
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > limit)
        *product *= a[i * n + j] | 1;
}

// Null, where the analyzer cannot see it.
void *none;

DRIVER int main(void) {
  static const long fixed = 5;
  FOR_SIZES(n) {
    TRY(count(n, ints(n * n), 0, (long *)bytes(sizeof(long))));
    TRY(count(n, ints(n * n), 5000, none));
    TRY(count(n, ints(n * n), 5000, (long *)&fixed));
    TRY(scale(n, ints(n * n), 0, (unsigned *)ints(1)));
    TRY(scale(n, ints(n * n), 5000, none));
  }
}
