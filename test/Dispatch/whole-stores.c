// A choice that may keep the old value is stored whole, not under a mask.
// REQUIRES: x86_64
// RUN: %compare %s %native
// RUN: env POLYLOOM_OPTIONS=force %cc -O3 -march=znver3 -S %s -o - | FileCheck %s

#include "../Inputs/harness.h"

// CHECK-LABEL: {{^}}cheapest.polyloom:
// CHECK-NOT: vmaskmov
// CHECK: vminps {{.*}}%ymm
// CHECK-NOT: vmaskmov
// CHECK: .cfi_endproc
KERNEL void cheapest(int n, float (*cost)[n]) {
  // OPTIMIZED: interchanged
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      float best = 9;
      for (int k = i; k < j; k++) {
        float split = cost[i][k] + cost[k + 1][j];
        best = split < best ? split : best;
      }
      cost[i][j] = best;
    }
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(cheapest(n, (void *)floats(n * n)));
}
