// Files that Polly has exported import, as they are and with edited schedules.
// REQUIRES: polly
// RUN: rm -rf %t.d && mkdir -p %t.d/tiled %t.d/plain
// DEFINE: %{export} = clang -O3 -c %s -o %t.o -mllvm -polly -mllvm -polly-export -mllvm -polly-process-unprofitable -mllvm -polly-only-func=product,shifted,backwards,columns
// DEFINE: %{replace} = %python %S/Inputs/replace.py
// DEFINE: %{import} = not env 'POLYLOOM_OPTIONS=import jscop-dir=%t.d/bad' %cc -O3 -g -c %s -o %t.o
// DEFINE: %{afresh} = rm -rf %t.d/bad && cp -r %t.d/plain %t.d/bad
//
// Polly's own schedules, with its tiles and its copies for a product.
// RUN: cd %t.d/tiled && %{export}
// RUN: %compare %s --with='import jscop-dir=%t.d/tiled' | FileCheck %s --check-prefix=TILED
// TILED: in 'product': imported, {{.*}}tiled
//
// RUN: cd %t.d/plain && %{export} -mllvm -polly-optimizer=none
// RUN: %compare %s --with='import jscop-dir=%t.d/plain' | FileCheck %s --check-prefix=SAME
// SAME: in 'product': imported [
//
// Polly counts j from zero, where the source starts at i.
// RUN: %{afresh} && %{replace} '%t.d/bad/shifted*' '-> [i0, i1]' '-> [floor((i0 + i1)/8), i0, i1]'
// RUN: %compare %s --with='import jscop-dir=%t.d/bad' | FileCheck %s --check-prefix=EDITED
// RUN: %ir %s | %inspect='print<polyloom-schedule>' -polyloom-import -polyloom-jscop-dir=%t.d/bad 2>&1 | FileCheck %s --check-prefix=PLAN
// EDITED: in 'shifted': imported, {{.*}}tiled
// PLAN: SCoP in 'shifted'
// PLAN: loop {S0: j - 1} by 8
//
// RUN: %{afresh} && %{replace} '%t.d/bad/shifted*' '-> [i0, i1]' '-> [-i0, i1]'
// RUN: %{import} 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// ILLEGAL: error: polyloom: {{.*}}shifted___{{.*}}: statements[0].schedule: it violates the flow dependence on a from Stmt{{.*}} to Stmt
//
// RUN: %{afresh} && %{replace} '%t.d/bad/shifted*' 'MemRef0[1 + i0,' 'MemRef0[1 + 2i0,'
// RUN: %{import} 2>&1 | FileCheck %s --check-prefix=WRITE
// WRITE: error: polyloom: {{.*}}: statements[0]: no statement of the function's SCoPs has the domain and the write of Stmt{{[0-9]}}
//
// RUN: %{afresh} && %{replace} '%t.d/bad/shifted*' ' : i0 >= 0' ' : i0 >= 3'
// RUN: %{import} 2>&1 | FileCheck %s --check-prefix=DOMAIN
// DOMAIN: error: polyloom: {{.*}}: statements[0].domain: that of Stmt{{[0-9]}} differs from the program
//
// RUN: %{afresh} && %{replace} '%t.d/bad/shifted*' '"statements"' ']'
// RUN: %{import} 2>&1 | FileCheck %s --check-prefix=BROKEN
// BROKEN: error: polyloom: {{.*}}shifted___{{.*}}: it is not JSON
//
// RUN: %ir %s | opt -passes='thinlto-pre-link<O3>' -o %t.bc
// RUN: rm -rf %t.d/bad && mkdir %t.d/bad && cp %t.d/tiled/product* %t.json
// RUN: %python %S/Inputs/mutate.py 80 %t.json '%t.d/bad/product___%%1---%%2.jscop' %opt -disable-output %t.bc -passes='polyloom<import;jscop-dir=%t.d/bad;only-func=product;codegen=false>'
#include "../Inputs/harness.h"

KERNEL void product(int n, int m, double c[n][m], double a[n][n],
                    double b[n][m]) {
  // OPTIMIZED: imported
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] *= 2;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

KERNEL void shifted(int n, double a[n][n]) {
  // OPTIMIZED: imported
  for (int i = 1; i < n; i++)
    for (int j = i; j < n; j++)
      a[i][j] += a[i - 1][j];
}

KERNEL void backwards(int n, double *restrict x, double u[restrict n][n],
                      double *restrict y) {
  // OPTIMIZED: imported
  for (int i = n - 1; i >= 0; i--) {
    double sum = y[i];
    for (int j = i + 1; j < n; j++)
      sum -= u[i][j] * x[j];
    x[i] = sum / 1024;
  }
}

// The root may set errno, so Polly's SCoP is inside the outer loop.
KERNEL void columns(double a[40][40]) {
  // OPTIMIZED: imported
  for (int k = 0; k < 40; k++) {
    a[k][k] = __builtin_sqrt(a[k][k] + 4096);
    for (int i = k + 1; i < 40; i++)
      for (int j = k + 1; j < 40; j++)
        a[i][j] -= a[i][k] * a[k][j] / 4096;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int m = n + 3;
    TRY(product(n, m, (void *)doubles(n * m), (void *)doubles(n * n),
                (void *)doubles(n * m)));
    TRY(shifted(n, (void *)doubles(n * n)));
    TRY(backwards(n, doubles(n), (void *)doubles(n * n), doubles(n)));
  }
  TRY(columns((void *)doubles(1600)));
}
