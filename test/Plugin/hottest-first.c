// Where the function's budget does not last, it goes to the deepest nests, or
// to those that a profile or a hint shows to run most.
// REQUIRES: llvm-20
// RUN: %compare %s --with=function-budget=400000

#include "../Inputs/harness.h"

DRIVER static void apart(void) { __asm__ volatile("" ::: "memory"); }

#define SWEEP(k)                                                               \
  for (int j = 0; j < n; j++)                                                  \
    for (int i = 0; i < n; i++)                                                \
      a[i * n + j] += b[i * n + j] * (k + 0.5);                                \
  apart();
#define FIVE(k) SWEEP(k) SWEEP(k + 1) SWEEP(k + 2) SWEEP(k + 3) SWEEP(k + 4)
#define MANY FIVE(0) FIVE(5) FIVE(10) FIVE(15) FIVE(20) FIVE(25)

KERNEL void deepest(int n, double *a, const double *b, double *c) {
  MANY;
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// The later nest is modelled first, and uses what the earlier one leaves.
KERNEL double repeated(int n, double *a, const double *b, double *c) {
  long last = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[i * n + j] += b[last = i * n + j];
  apart();
  MANY;
  for (int step = 0; step < n; step++) {
    // OPTIMIZED
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        c[i * n + j] += a[i * n + j] * b[last];
    apart();
  }
  return last;
}

DRIVER int main(void) {
  for (int n = 0; n < 200; n = 3 * n + 1) {
    TRY(deepest(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(repeated(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
}
