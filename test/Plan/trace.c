// The trace has the form that tools/bench reads, each price is the sum of its
// features, and tracing changes no code.
// RUN: %cc -O3 -S -emit-llvm %s -o %t.plain.ll
// RUN: env POLYLOOM_OPTIONS=trace %cc -O3 -S -emit-llvm %s -o %t.ll 2> %t.json
// RUN: diff %t.plain.ll %t.ll
// RUN: env PYTHONPATH=%S/../../tools %python %S/Inputs/trace.py %t.json | FileCheck %s

// CHECK:      product 0 best: {{.*}}packed
// CHECK-NEXT: copy 0 old loops

void product(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void copy(int n, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = a[i * n + j] + 1;
}
