// Where nothing is transformed, the IR is exactly what it is without the plugin.
// RUN: %ir %s -o %t.ll
// RUN: opt -S %t.ll -o %t.expected
// RUN: %opt -passes='polyloom<codegen=false>' -S %t.ll | diff %t.expected -
// RUN: %opt -passes='polyloom<budget=2000>' -S %t.ll | diff %t.expected -
// RUN: %opt -passes='polyloom<skip-func=product>' -S %t.ll | diff %t.expected -
//
// RUN: clang -O3 -g -S -emit-llvm %s -o %t.expected
// RUN: env POLYLOOM_OPTIONS=enable=false %cc -O3 -g -S -emit-llvm %s -o - | diff %t.expected -
// RUN: env POLYLOOM_OPTIONS=skip-func=product %cc -O3 -g -S -emit-llvm %s -o - | diff %t.expected -

void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void no_gain(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = __builtin_sin(a[i * n + j]);
}

void refused(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; a[i * n + j] > 0; j++)
      a[i * n + j] -= 1;
}
