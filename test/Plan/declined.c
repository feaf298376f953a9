// A private copy of w must be written back, and buys nothing here. The search
// declines it, unless it is forced. A file can ask for either.
// DEFINE: %{print} = %ir %s | %inspect='print<polyloom-plan>' -polyloom-only-func=mirror
// RUN: %{print} -polyloom-trace 2>&1 | FileCheck %s --check-prefixes=TRACE,WITHOUT
// RUN: %{print} -polyloom-force 2>&1 | FileCheck %s --check-prefix=WITH
// TRACE:   "candidate":"best",
// TRACE:   "candidate":"best, rewrites declined",
// WITHOUT: rewrites: [ ]
// WITH:    rewrites: [ privatize-arrays ]
//
// RUN: echo '{ version: 1, function: mirror, rewrites: [], plans: [ {} ] }' > %t.yaml
// RUN: %{print} -polyloom-force -polyloom-plan=%t.yaml 2>&1 | FileCheck %s --check-prefix=WITHOUT
// RUN: %compare %s --with='plan=%t.yaml'
// RUN: echo '{ version: 1, function: mirror, rewrites: [ privatize-arrays ] }' > %t.yaml
// RUN: %{print} -polyloom-plan=%t.yaml 2>&1 | FileCheck %s --check-prefix=WITH

#include "../Inputs/harness.h"

KERNEL void mirror(long n, long m, double *restrict c, const double *restrict a,
                   double *restrict w) {
  // OPTIMIZED: imported
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++)
      w[j] = a[i * m + j] * 2;
    for (long j = 0; j < m; j++)
      c[i * m + j] += w[m - 1 - j];
  }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(mirror(n, n, doubles(n * n), doubles(n * n), doubles(n)));
}
