// A compilation exports its plans. They give the same object again, and a
// shortened one is completed.
// RUN: rm -f %t.yaml && %cc -O3 -c %s -o %t.o -mllvm -polyloom-export-plan=%t.yaml
// RUN: %cc -O3 -c %s -o %t.again.o -mllvm -polyloom-plan=%t.yaml -Werror
// RUN: cmp %t.o %t.again.o
// RUN: sed '/^plans:/,$d' %t.yaml > %t.short.yaml
// RUN: echo 'plans: [{schedule: {loop: {S0: i1, step: 5}, body: {search: [S0]}}}]' >> %t.short.yaml
// RUN: %compare %s --with='plan=%t.short.yaml'
//
// RUN: cp %t.short.yaml %t.yaml
// RUN: %cc -O3 -c %s -o %t.o -mllvm -polyloom-export-plan=%t.yaml 2>&1 | FileCheck %s
// RUN: cmp %t.short.yaml %t.yaml
// CHECK: warning: polyloom: {{.*}}.yaml may have been edited, so it is kept
#include "../Inputs/harness.h"

KERNEL void flip(int n, double *a, const double *b) {
  // OPTIMIZED: imported, tiled
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(flip(n, doubles(n * n), doubles(n * n)));
}
