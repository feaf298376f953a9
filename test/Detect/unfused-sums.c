// Where LLVM vectorizes a sum of products in order, it fuses only some of them.
// REQUIRES: qemu-aarch64
// DEFINE: %{run} = %compare %s %aarch64 --emulator=qemu-aarch64
// RUN: %{run} | FileCheck %s
// RUN: %{run} -ffp-contract=off | FileCheck %s --check-prefix=UNFUSED
// UNFUSED: in rows: optimized {{[1-9]}}
// RUN: %if qemu-riscv64 %{ %compare %s %riscv64 -march=rv64gcv --results-only \
// RUN:   --emulator='qemu-riscv64 -cpu rv64,v=true,vlen=256,vext_spec=v1.0' %}

#include "../Inputs/harness.h"

KERNEL void rows(int n, const float *a, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      // CHECK: :[[@LINE+1]]:{{.*}}rounds some products and fuses others
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

// NEON has no vectors for a column.
KERNEL void columns(int n, const float *a, const float *x, float *y) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[j * n + i] * x[j];
    y[i] = sum;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(rows(n, floats(n * n), floats(n), floats(n)));
    TRY(columns(n, floats(n * n), floats(n), floats(n)));
  }
}
