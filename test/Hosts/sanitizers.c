// The new code raises no false alarm.
// REQUIRES: compiler-rt
// RUN: %compare %inputs/product.c -fsanitize=address
// RUN: %compare %inputs/product.c -fsanitize=memory
// RUN: %compare %inputs/product.c -fsanitize=undefined -fno-sanitize-recover=all --results-only
//
// Nor does it hide a real fault.
// RUN: %cc -O3 -g -fsanitize=address -mllvm -polyloom-force -Rpass=polyloom %s -o %t 2> %t.log
// RUN: not %t 2>> %t.log
// RUN: FileCheck %s < %t.log
// CHECK: optimized loop nest in 'add'
// CHECK: AddressSanitizer: heap-buffer-overflow

#include "../Inputs/harness.h"

KERNEL void add(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j * n + i];
}

DRIVER int main(void) {
  int n = 30;
  double *too_short = calloc(n * n - 1, sizeof(double));
  TRY(add(n, doubles(n * n), too_short));
  free(too_short);
}
