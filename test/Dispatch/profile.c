// RUN: %compare %s | FileCheck %s
//
// When they are off, profiling and verification leave no trace.
// RUN: llvm-nm %t.1 | FileCheck %s --check-prefix=OFF --implicit-check-not=dprintf --implicit-check-not=clock_gettime
// OFF: T add

#include "../Inputs/harness.h"

KERNEL void add(int n, double *a, const double *b) {
  // CHECK: polyloom: {{.*}}profile.c:[[@LINE+2]] in add: optimized 3 runs {{[0-9.]+}} s, original 2 runs {{[0-9.]+}} s; failed: a and b overlap x2{{$}}
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j * n + i];
}

DRIVER int main(void) {
  int n = 20;
  for (int i = 0; i < 5; i++) {
    double *a = doubles(n * n);
    TRY(add(n, a, i < 3 ? doubles(n * n) : a));
  }
}
