// Both sides of the call of a new version pass vectors in the same way.
// REQUIRES: x86_64
// RUN: %compare %s %native --with=force --with='force vector-bits=512'
// RUN: %compare %s
// RUN: %if avx512 %{ %compare %s -march=skylake-avx512 --with=force --with='force vector-bits=512' %}

// DEFINE: %{ir} = %cc -O3 -march=skylake-avx512 -S -emit-llvm %s -o - | FileCheck %s
// RUN: env POLYLOOM_OPTIONS=force %{ir} -DWIDTH=0
// RUN: env POLYLOOM_OPTIONS='force vector-bits=512' %{ir} -DWIDTH=512
// CHECK: define {{.*}} @weigh({{.*}} #[[OLD:[0-9]+]] {
// CHECK: define {{.*}} @weigh.polyloom({{.*}}<16 x float>{{.*}} #[[NEW:[0-9]+]] {
// CHECK: #[[OLD]] = {{.*}}"min-legal-vector-width"="[[WIDTH]]"
// CHECK: #[[NEW]] = {{.*}}"min-legal-vector-width"="[[WIDTH]]"

#include "../Inputs/harness.h"

typedef float Wide __attribute__((vector_size(64), aligned(4)));

KERNEL void weigh(long n, Wide *restrict y, const float *restrict a,
                  const Wide *restrict x, const Wide *weights) {
  Wide w = *weights;
  // OPTIMIZED
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      y[j] += w * a[i * n + j] * x[i];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(weigh(n, (Wide *)floats(16 * n), floats(n * n), (Wide *)floats(16 * n),
              (Wide *)floats(16)));
  }
}
