// A nest that is refused before the link is tried again after it.
// REQUIRES: lld
// RUN: %compare %inputs/product.c -flto=thin -fuse-ld=lld -Wl,--load-pass-plugin=%plugin | FileCheck %s
// RUN: %compare %inputs/product.c -flto -fuse-ld=lld
// CHECK: product.c:6 in product: optimized
// CHECK-NOT: in product: optimized
//
// RUN: %compare %s %S/Inputs/blend.c -flto=thin -fuse-ld=lld -Wl,--thinlto-jobs=2 -Wl,--load-pass-plugin=%plugin

#include "../Inputs/harness.h"

double blend(double, double);

KERNEL void mix(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = blend(a[i * n + j], b[j * n + i]);
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(mix(n, doubles(n * n), doubles(n * n)));
}
