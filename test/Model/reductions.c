// A floating-point sum may be reordered only where its flags say so.
// RUN: %ir %s | %inspect='print<polyloom-deps>' 2>&1 | FileCheck %s -DSUM='ordered reduction'
// RUN: %ir %s -ffast-math | %inspect='print<polyloom-deps>' 2>&1 | FileCheck %s -DSUM=reduction

// CHECK-LABEL: SCoP in 'real'
// CHECK: loop i: parallel
// CHECK-NEXT: loop j: [[SUM]]
void real(int n, double *sums, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i][j];
}

// CHECK-LABEL: SCoP in 'integer'
// CHECK: loop i: reduction
// CHECK-NEXT: loop j: parallel
void integer(int n, unsigned *sums, unsigned a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[j] += a[i][j];
}

// CHECK-LABEL: SCoP in 'prefix'
// CHECK: loop i: parallel
// CHECK-NEXT: loop j: serial
void prefix(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] += a[i][j - 1];
}
