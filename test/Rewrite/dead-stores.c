// Overwritten stores go, and no others.
// RUN: %compare %s
// RUN: %ir %s | %inspect='print<polyloom-ast>' 2>&1 | FileCheck %s

#include "../Inputs/harness.h"

// CHECK-LABEL: SCoP in 'overwritten'
// CHECK-NOT: 12345
// CHECK: a[{{.*}}] = b[
// CHECK-NOT: 12345
KERNEL void overwritten(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = 12345;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = b[i * n + j];
}

// CHECK-LABEL: SCoP in 'triangle'
// CHECK: 12345
KERNEL void triangle(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = 12345;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      a[j * n + i] = b[i * n + j];
}

KERNEL void one_byte(int n, int *a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = 0x01020304 + i;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      *(char *)&a[i * n + j] = (char)j;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(overwritten(n, doubles(n * n), doubles(n * n)));
    TRY(triangle(n, doubles(n * n), doubles(n * n)));
    TRY(one_byte(n, ints(n * n)));
  }
}
