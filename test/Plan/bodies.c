// What a body is priced as is what it is emitted as.
// DEFINE: %{cc} = %cc -O3 --target=x86_64-linux-gnu -march=znver3 -S -emit-llvm
// RUN: env POLYLOOM_OPTIONS=trace %{cc} %s -o %t.ll 2> %t.json
// RUN: grep '"chosen":true' %t.json | FileCheck %s --check-prefix=PRICE
// RUN: FileCheck %s --check-prefix=CODE < %t.ll

// Lanes in different rows move in runs that shuffles transpose.
// PRICE:      "TransposeRound":{{.*}}"function":"rows"
// CODE-LABEL: define {{.*}} @rows.polyloom(
// CODE:       load <4 x float>
// CODE:       shufflevector <8 x float> %{{.*}}, <8 x float> %{{.*}} <i32 0, i32 8,
// CODE:       fmuladd.v8f32
void rows(long n, float *restrict y, const float *a, const float *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
}

// Adjacent lanes are one load, and nothing is charged for moving them.
// PRICE-NOT:  {{Gather|Transpose|Deinterleave}}
// PRICE:      "function":"window",{{.*}}vectorized
// CODE-LABEL: define {{.*}} @window.polyloom(
// CODE-NOT:   {{masked.gather|<i32 0, i32 8,}}
// CODE:       fmuladd.v8f32
void window(long n, long m, float *restrict y, const float *x, const float *w) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      y[i] += x[i + j] * w[j];
}
