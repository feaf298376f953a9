// What hardly runs in the file of main is not compiled twice.
// RUN: %compare %s %native --with= | FileCheck %s
// Nothing of that holds in a library, or for what the user asks for.
// RUN: %cc -O3 %native -c %s -o %t.o -Rpass=polyloom -Dmain=start 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=COPY,FILL
// RUN: %cc -O3 %native -c %s -o %t.o -Rpass=polyloom \
// RUN:   -mllvm -polyloom-only-func=square 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: %cc -O3 %s -S -emit-llvm -o - | not grep -E 'polyloom-(called|main)'

#include "../Inputs/harness.h"

// COPY-DAG: optimized loop nest in 'square'
__attribute__((always_inline)) void square(int n, double *a, const double *b) {
  // CHECK-DAG: cold-code.c:[[@LINE+2]]:{{.*}} has inlined all its calls
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i * n + j] += b[i * n + k] * b[k * n + j];
}

// Only other files can call it.
// CHECK-DAG: optimized loop nest in 'flop'
void flop(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] -= b[j * n + i];
}

int main(int count, char **words) {
  int n = count > 1 ? atoi(words[1]) : 200;
  double *a = doubles(n * n), *b = doubles(n * n);
  // CHECK-DAG: cold-code.c:[[@LINE+2]]:{{.*}} it only fills arrays
  // FILL-DAG: cold-code.c:[[@LINE+1]]:{{.*}} optimized loop nest
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = i - j;
  show("filled", b, sizeof *b * n * n);
  TRY(square(n, a, b));
  return 0;
}
