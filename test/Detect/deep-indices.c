// A subscript that is too deep for isl is data, and spends no budget.
// RUN: %compare %s --with='force budget=300000' | FileCheck %s --implicit-check-not=budget.{{$}} --implicit-check-not=raise

// What isl is asked nonetheless ends with the budget, though few of isl's own
// operations are counted.
// RUN: env POLYLOOM_OPTIONS="force budget=300000" %cc -O3 -DSTEEP -c %s -o %t.o -Rpass-missed=polyloom 2>&1 | FileCheck %s --check-prefix=STEEP
// CHECK: optimized loop nest in 'digit_sum'

#include "../Inputs/harness.h"

KERNEL void digit_sum(int n, float *restrict out,
                      const float *restrict weight) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int rest = i + j, sum = 0;
      for (int digit = 0; digit < 10; digit++) {
        sum += rest % 10;
        rest /= 10;
      }
      out[i * n + j] = weight[sum];
    }
}

KERNEL void chain(int n, float *restrict out, const float *restrict weight) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int x = i - j;
#pragma unroll
      for (int step = 0; step < 24; step++)
        x = (x < step ? x + j : x - i) / 3 + x % 5;
      out[i * n + j] = weight[x & 63];
    }
}

#ifdef STEEP
void steep(unsigned long n, float *restrict out, const float *restrict weight) {
  // STEEP: :[[@LINE+1]]:{{.*}}needs more than {{[0-9]+}} operations
  for (unsigned long i = 0; i < n; i++)
    for (unsigned long j = 0; j < n; j++) {
      unsigned long x = i + j;
      out[i * n + j] =
          weight[x % 10 + x / 10 % 10 + x / 100 % 10 + x / 1000 % 10];
    }
}
#endif

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(digit_sum(n, floats(n * n), floats(91)));
    TRY(chain(n, floats(n * n), floats(64)));
  }
}
