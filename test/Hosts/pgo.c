// A nest that the training run hardly entered is left alone.
// REQUIRES: compiler-rt
// RUN: %cc -O3 -fprofile-generate %s -o %t
// RUN: env LLVM_PROFILE_FILE=%t.profraw %t
// RUN: llvm-profdata merge %t.profraw -o %t.profdata
// RUN: %compare %s -fprofile-use=%t.profdata --with= | FileCheck %s --implicit-check-not="nest in 'cold'"

#include "../Inputs/harness.h"

KERNEL void hot(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void cold(int n, const double *a, const double *b, double *c) {
  // CHECK: pgo.c:[[@LINE+1]]:3: remark: loop nest not optimized: the profile shows that it hardly runs
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[k * n + i] * b[k * n + j];
}

DRIVER int main(int argc, char **argv) {
  int n = 250;
  TRY(hot(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  if (argc > 1)
    TRY(cold(n, doubles(n * n), doubles(n * n), doubles(n * n)));
}
