// The order of the loops decides whether LLVM calls a library's vector version
// of a function, so it stays unless the flags allow either.
// REQUIRES: x86_64
// DEFINE: %{run} = %compare %s -fveclib=libmvec -lmvec -Wno-math-errno-enabled-with-veclib
// RUN: %{run} | FileCheck %s
// RUN: %{run} -fmath-errno --results-only
// RUN: %cc -O3 -fveclib=libmvec -fapprox-func -mllvm -polyloom-force -Rpass=polyloom -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=APPROXIMATE
// APPROXIMATE: optimized loop nest in 'down_columns'

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void down_columns(int n, double *restrict out, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}calls 'exp', whose vector version rounds
      out[i * n + j] += exp(a[i * n + j]);
}

KERNEL void along_rows(int n, float *restrict out, const float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}calls 'log', whose vector version rounds
      out[i * n + j] = logf(a[j * n + i]);
}

KERNEL void roots(int n, double *restrict out, const double *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] += sqrt(a[i * n + j]);
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(down_columns(n, doubles(n * n), doubles(n * n)));
    TRY(along_rows(n, floats(n * n), floats(n * n)));
    TRY(roots(n, doubles(n * n), doubles(n * n)));
  }
}
