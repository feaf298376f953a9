// Threads share the arms of a panel, and the bits stay those of the source.

// RUN: %compare %s --with='force parallel' \
// RUN:   --with='force parallel tile-sizes=12' --threads=1,2,3,7 \
// RUN:   %native -fopenmp
// RUN: %ir %s | %inspect='print<polyloom-schedule>' -polyloom-parallel \
// RUN:   2>&1 | FileCheck %s
#include "../Inputs/harness.h"

// CHECK-LABEL: 'by_rows'
// CHECK: threads share boxes
// CHECK: where {{.*}}i0 >= {{[0-9]+}} + o
// CHECK: threads share the product
KERNEL void by_rows(int n, double (*a)[n]) {
  // THREADS: split
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
  }
}

// One statement has both arms.
KERNEL void eliminate(int n, double (*a)[n]) {
  // THREADS: split
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

// The diagonal reaches the arm by another iterator than the other cells do.
// CHECK-LABEL: 'by_columns'
// CHECK-NOT: dropped
// CHECK: where {{.*}}i1 >= {{[0-9]+}} + o
// CHECK: threads share the product
KERNEL void by_columns(int n, double (*a)[n], double *d) {
  // THREADS: split
  for (int j = 0; j < n; j++) {
    double pivot = a[j][j];
    for (int k = 0; k < j; k++)
      pivot -= a[j][k] * a[j][k] * d[k];
    d[j] = pivot;
    for (int i = j + 1; i < n; i++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++)
        sum -= a[i][k] * a[j][k] * d[k];
      a[i][j] = sum / pivot;
    }
  }
}

DRIVER static void *dominant(int n) {
  double *a = doubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] = 100.0 * n;
  return a;
}

DRIVER int main(void) {
  static const int sizes[] = {2, 12, 13, 14, 17, 18, 50, 129, 130, 300};
  for (size_t each = 0; each < sizeof sizes / sizeof *sizes; each++) {
    int n = sizes[each];
    TRY(by_rows(n, dominant(n)));
    TRY(eliminate(n, dominant(n)));
    TRY(by_columns(n, dominant(n), doubles(n)));
  }
}
