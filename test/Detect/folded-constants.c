// LLVM rounds a product of two constants before it adds, where the processor
// would not. Nests stay where that can happen in the old loops, and the new
// loops keep it from happening.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4' | FileCheck %s
// RUN: %compare %s %native --results-only --with=
// RUN: %compare %s --results-only
// RUN: %compare %s %native --results-only -flto=thin -fuse-ld=lld
// REQUIRES: fma, lld
// CHECK: with 'force profile'

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void ramp(int n, int m, double *out, const double *in) {
  // OPTIMIZED
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = in[i * m + j] + i * 0.1;
}

KERNEL void few_rows(int m, double *restrict out, const double *in) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < 43; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}factors of a multiply-add may become constants
      out[i * m + j] = in[i * m + j] + i * 0.1;
}

KERNEL void exact(int m, double *restrict out, const double *in) {
  // OPTIMIZED
  for (int j = 0; j < m; j++)
    for (int i = 0; i < 43; i++)
      out[i * m + j] = in[i * m + j] + (i + 0.5) * 3.25;
}

KERNEL void edge(int n, double *restrict out, const double *in) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may become constants
      double x = in[i * n + j] + (i + 3) * 0.1;
      out[i * n + j] = i < 2 ? -x : x;
    }
}

KERNEL void low_bits(int n, double *restrict out, const double *in) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may become constants
      out[i * n + j] = in[i * n + j] + (i & 3) * 0.1;
}

KERNEL void table(int n, double *restrict out, const double *in) {
  static const double weights[37] = {0.3, 0.7, [35] = 1.1, 1.3};
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 37; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may become constants
      out[i * n + j] = in[i * n + j] + weights[i] * 0.9;
}

KERNEL void decay(int n, double *restrict out, const double *in) {
  for (int j = 0; j < n; j++) {
    double s = 0.3;
    for (int i = j; i < n; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may become constants
      s = s * 0.7 + in[i * n + j];
    out[j] = s;
  }
}

KERNEL void decay_from_zero(int n, double *restrict out, const double *in) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    double s = 0;
    for (int i = 0; i < n; i++)
      s = s * 0.7 + in[i * n + j];
    out[j] = s;
  }
}

// Its second iteration could be folded, but only counters are known after the
// first.
KERNEL void pivots(int n, double *restrict out) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    double p = 0;
    for (int i = 0; i < 9000; i++)
      out[i * n + j] = p = 0.3 / (0.7 * p + 1.1);
  }
}

KERNEL void filled_first(int n, double *restrict t, double *restrict out) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      t[i * n + j] = 0.3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] += t[i * n + j] * 0.7;
}

KERNEL void powers(int n, double *restrict out, const double *in) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}arguments of 'pow' may become constants
      out[i * n + j] = pow(in[i * n + j], i & 3);
}

KERNEL void waves(int n, float *restrict out) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] += sinf((float)i * 0.37f);
}

// LLVM may unroll the outer loop by two, and then knows the factor in one copy.
KERNEL void first_row(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}factors of a multiply-add may become constants
    double sum = in[i] + (i == 0 ? 0.3 : 0.577) * (1.0 / 3);
    for (int j = 0; j < n; j++)
      sum = sum / 3 + in[j * n + i];
    out[i] = sum;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    size_t cells = (size_t)n * 70;
    TRY(ramp(n, n, doubles(cells), doubles(cells)));
    TRY(few_rows(n, doubles(cells), doubles(cells)));
    TRY(exact(n, doubles(cells), doubles(cells)));
    TRY(first_row(n, doubles(cells), doubles(cells)));
    TRY(edge(n, doubles(cells), doubles(cells)));
    TRY(low_bits(n, doubles(cells), doubles(cells)));
    TRY(table(n, doubles(cells), doubles(cells)));
    TRY(decay(n, doubles(cells), doubles(cells)));
    TRY(decay_from_zero(n, doubles(cells), doubles(cells)));
    TRY(pivots(n, doubles((size_t)n * 9000)));
    TRY(filled_first(n, doubles(cells), doubles(cells)));
    TRY(powers(n, doubles(cells), doubles(cells)));
    TRY(waves(n, floats(cells)));
  }
}
