// Below the size test, nests with short innermost loops run in a copy, which
// has the results, the live-outs and the failing checks of the old loops.
// RUN: %compare %s %native --with= --with=short-loops=false
// RUN: %cc -O3 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: env POLYLOOM_OPTIONS=short-loops=false %cc -O3 -S -emit-llvm %s -o - \
// RUN:   -fno-discard-value-names | FileCheck %s --check-prefix=NONE
// NONE-NOT: .short
//
// The copy does run: with its sums turned into differences, the output changes.
// RUN: sed '/^define.* @product(/,/^}/s/\(\.short.* = \)fadd/\1fsub/' %t.ll \
// RUN:   > %t.broken.ll
// RUN: clang -O0 %t.ll -o %t.whole && %t.whole > %t.whole.txt
// RUN: clang -O0 %t.broken.ll -o %t.broken && %t.broken > %t.broken.txt
// RUN: not diff %t.whole.txt %t.broken.txt

#include "../Inputs/harness.h"

#include <setjmp.h>

// CHECK-LABEL: @product(
// CHECK: .short
KERNEL int product(int n, const double *a, const double *b, double *c) {
  int positive = 0;
  // OPTIMIZED
  // FALLBACK: too short
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) {
        double term = a[i * n + k] * b[k * n + j];
        sum += term;
      }
      c[i * n + j] = sum;
      positive += a[i * n + j] > 0.5;
    }
  return positive;
}

static jmp_buf Failure;
__attribute__((noreturn)) DRIVER static void fail(int index) {
  printf("index %d\n", index);
  longjmp(Failure, 1);
}

// Two nests in a row, the first of which may be empty.
// CHECK-LABEL: @checked(
// CHECK: .short
KERNEL void checked(int m, int n, int limit, const float *a, float *b,
                    const float *c, float *d) {
  // OPTIMIZED
  // FALLBACK: too short
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      d[j * m + i] = c[i * m + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j * n + i >= limit)
        fail(j * n + i);
      b[j * n + i] += a[i * n + j];
    }
}

DRIVER int main(void) {
  for (int n = 0; n < 500; n = n < 18 ? n + 1 : 3 * n) {
    printf("%d\n", product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    for (int limit = n * n - 2; limit <= n * n; limit++)
      for (int m = 0; m <= n; m += n + !n)
        if (!setjmp(Failure))
          checked(m, n, limit, floats(n * n), floats(n * n), floats(n * n),
                  floats(n * n));
    finish("all");
  }
}
