// A recurrence on intervals is cut into squares if its order is open, and the
// squares of one antidiagonal run on threads.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4' \
// RUN:   --with='force tile-sizes=13'
// RUN: %compare %s %native --with='force parallel tile-sizes=7' \
// RUN:   --threads=1,2,3,7 -fopenmp
// RUN: %ir %s | %inspect='print<polyloom-schedule>' -polyloom-parallel 2>&1 \
// RUN:   | FileCheck %s

#include "../Inputs/harness.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

// CHECK-LABEL: 'folding'
// CHECK: threads share a wavefront
// CHECK: contraction
KERNEL void folding(int n, const int *base, int (*score)[n]) {
  // OPTIMIZED: packed
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      score[i][j] = MAX(score[i][j], score[i + 1][j - 1] + (base[i] ^ base[j]));
      for (int k = i + 1; k < j; k++)
        score[i][j] = MAX(score[i][j], score[i][k] + score[k + 1][j]);
    }
}

// A floating-point sum keeps its order.
// CHECK-LABEL: 'inside'
// CHECK-NOT: contraction
KERNEL void inside(int n, float (*p)[n]) {
  // OPTIMIZED
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++)
        p[i][j] += p[i][k] * p[k + 1][j] / 1024;
}

DRIVER int main(void) {
  for (int n = 0; n < 400; n = n < 5 ? n + 1 : 2 * n - 1) {
    TRY(folding(n, ints(n), (void *)ints(n * n)));
    TRY(inside(n, (void *)floats(n * n)));
  }
}
