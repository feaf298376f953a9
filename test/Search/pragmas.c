// Pragmas constrain the search, and plans that meet them give the same bits.
// RUN: %compare %s --with=force -fopenmp-simd -ffp-contract=off -Wno-pass-failed
// RUN: %ir %s -fopenmp-simd -ffp-contract=off -march=haswell | %inspect='print<polyloom-schedule>' -polyloom-force 2>&1 | FileCheck %s
// RUN: %cc -O3 %s -g -fopenmp-simd -ffp-contract=off -march=haswell -mllvm -polyloom-force -mllvm -polyloom-dispatch=false -Rpass-missed=polyloom -Wno-pass-failed -S -emit-llvm -o %t.ll 2>&1 | FileCheck %s --check-prefix=UNMET
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// REQUIRES: x86_64
#include "../Inputs/harness.h"

KERNEL void width(int n, double *c, const double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
#pragma clang loop vectorize_width(2)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void simdlen(int n, float *a, const float *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
#pragma omp simd simdlen(16)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j];
}

KERNEL void jam(int n, double *c, const double *a, const double *b) {
  // CHECK-LABEL: SCoP in 'jam'
  // CHECK: register tile {S0: i} by 3
#pragma unroll_and_jam(3)
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void distribute(int n, double *a, double *b, const double *c) {
  // OPTIMIZED: distributed
  for (int i = 1; i < n; i++)
#pragma clang loop distribute(enable)
    for (int j = 1; j < n - 1; j++) {
      a[i * n + j] = a[i * n + j - 1] + a[(i - 1) * n + j + 1] * c[j];
      b[i * n + j] = c[j] + a[i * n + j];
    }
}

KERNEL void safe(int n, double *a, const double *b, const int *at) {
  // CHECK-LABEL: SCoP in 'safe'
  // CHECK: loop {S0: j}, parallel
  // OPTIMIZED
  for (int i = 0; i < n; i++)
#pragma clang loop vectorize(assume_safety)
    for (int j = 0; j < n; j++)
      a[at[j]] += b[i * n + j];
}

KERNEL void unsafe(int n, double *a, const double *b, const int *at) {
  // CHECK-LABEL: SCoP in 'unsafe'
  // CHECK: loop {S0: j}{{$}}
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[at[j]] += b[i * n + j];
}

KERNEL void unmet(int n, double *a) {
  // UNMET: :[[@LINE+2]]:{{.*}} a pragma wants the loop over i unrolled and jammed by 4, and the search finds no such plan
#pragma unroll_and_jam(4)
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += a[(i - 1) * n + n - 1 - j];
}

// LLVM's vectorizer gets the widths where the new loops are left to it.
// IR-LABEL: define {{.*}} @width.polyloom
// IR-NOT: <4 x double>
// IR: fmul <2 x double>
// IR-NOT: <4 x double>
// IR-LABEL: define {{.*}} @simdlen.polyloom
// IR: fadd <16 x float>

DRIVER int main(void) {
  FOR_SIZES(n) {
    int *at = malloc((n + 1) * sizeof *at);
    for (int j = 0; j < n; j++)
      at[j] = n - 1 - j;
    TRY(width(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(simdlen(n, floats(n * n), floats(n)));
    TRY(jam(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(distribute(n, doubles(n * n), doubles(n * n), doubles(n)));
    TRY(safe(n, doubles(n), doubles(n * n), at));
    for (int j = 0; j < n; j++)
      at[j] /= 3;
    TRY(unsafe(n, doubles(n), doubles(n * n), at));
    TRY(unmet(n, doubles(n * n)));
    free(at);
  }
}
