// A function that now allocates, and its callers, no longer claim otherwise.
// RUN: %cc -O3 -mllvm -polyloom-force -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define {{.*}}@product({{.*}} #[[PRODUCT:[0-9]+]] {
// CHECK: define {{.*}}@caller({{.*}} #[[CALLER:[0-9]+]] {
// CHECK: call {{.*}}@malloc
// CHECK: attributes #[[PRODUCT]] =
// CHECK-NOT: {{nofree|memory\(argmem: readwrite\)}}
// CHECK-SAME: "target-cpu"
// CHECK: attributes #[[CALLER]] =
// CHECK-NOT: {{nofree|memory\(argmem: readwrite\)}}
// CHECK-SAME: "target-cpu"

__attribute__((noinline)) void product(int n, const double *a, const double *b,
                                       double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void caller(const double *a, double *c) { product(500, a, a, c); }
