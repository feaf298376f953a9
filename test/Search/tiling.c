// RUN: %compare %s --with='force tile-sizes=4' --with='force tile-sizes=7,3' --with='force tile-sizes=1000'
// RUN: %ir %s | %inspect='print<polyloom-schedule>' -polyloom-force -polyloom-register-tiling=false -polyloom-tile-sizes=7,3 2>&1 | FileCheck %s
// CHECK: loop {S0: {{[ij]}}} by 7
// CHECK-NEXT: loop {S0: {{[ij]}}} by 3

#include "../Inputs/harness.h"

KERNEL void transpose(int n, int m, double *a, const double *b) {
  // OPTIMIZED: tiled
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] = b[j * n + i];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    FOR_SIZES(m)
      TRY(transpose(n, m, doubles(n * m), doubles(n * m)));
}
