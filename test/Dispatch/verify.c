// Verification is silent when both versions agree, overlapping arrays included.
// RUN: %compare %s --with='force verify'
// RUN: %compare %S/../Rewrite/scalars.c --results-only --with='force verify'
// RUN: %compare %S/../Detect/row-pointers.c --results-only --with='force verify'
// RUN: %compare %inputs/product.c %native --with=verify
//
// Without the overlap check they differ, first in row 1, column 0.
// RUN: %cc -O3 -g %s -o %t -mllvm -polyloom-force -mllvm -polyloom-verify -mllvm -polyloom-unsafe-skip-check=alias
// RUN: not --crash %t 2>&1 | FileCheck %s

#include "../Inputs/harness.h"

KERNEL void add(int n, double *a, const double *b) {
  // CHECK: polyloom: {{.*}}verify.c:[[@LINE+2]] in add: the two versions differ in a[20]
  // OPTIMIZED: interchanged
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}

DRIVER int main(void) {
  int n = 20;
  TRY(add(n, doubles(n * n), doubles(n * n)));
  double *a = doubles(n * n + n) + n;
  TRY(add(n, a, a - n + 1));
}
