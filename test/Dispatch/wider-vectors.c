// Baseline x86-64 code gets variants for AVX2 and AVX-512, which round as the
// baseline does, even where the back end is told to fuse all it can.
// REQUIRES: x86_64
// RUN: %compare %s --with= --pins=model,original,1,2,3,4 | FileCheck %s
// RUN: %compare %s --with= --pins=1,2,3,4 -ffp-contract=fast
// RUN: %compare %s --with= --pins=1,2,3,4 -march=x86-64-v2 -fno-math-errno
// RUN: %compare %s --with=force --with=adapt=false
// RUN: %if lld %{ %compare %s --with= --pins=1,2,3,4 -flto -fuse-ld=lld \
// RUN:   -ffp-contract=fast %}
// RUN: %if avx512 %{ %compare %s --with= --pins=1 \
// RUN:   | FileCheck %s --check-prefix=WIDEST %}
// CHECK: in product: {{.*}}, avx2) {{[1-9][0-9]*}} runs
// WIDEST: in product: {{.*}}, avx512) {{[1-9][0-9]*}} runs
//
// DEFINE: %{asm} = %cc -O3 -w -S %s -o -
// RUN: %{asm} -ffp-contract=fast | FileCheck %s --check-prefix=ALL \
// RUN:   --implicit-check-not=vfm --implicit-check-not=vfnm
// ALL-DAG: product.polyloom.avx2:
// ALL-DAG: vmulpd {{.*}}%zmm
// RUN: %{asm} -mno-avx | not grep '[yz]mm'
// RUN: %{asm} -mno-avx2 | not grep '[yz]mm'
// RUN: %{asm} -mno-sse4.2 | not grep '[yz]mm'
// RUN: %{asm} -mprefer-vector-width=128 | not grep '[yz]mm'
// RUN: %{asm} -mllvm=-polyloom-dispatch=false | not grep '[yz]mm'
// RUN: %{asm} -ffreestanding | not grep '[yz]mm'
// RUN: %{asm} -ffast-math | not grep product.polyloom.avx
// RUN: %{asm} -mno-avx512f > %t.s && grep ymm %t.s && not grep zmm %t.s

#include "../Inputs/harness.h"

KERNEL void product(long n, const double *a, const double *b, double *c) {
  // OPTIMIZED: widened
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// LLVM's vectorizer gives this its lanes. One product is used twice.
KERNEL void polynomial(long n, const float *in, float *out) {
  // OPTIMIZED: widened
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      float x = in[i * n + j], square = x * x;
      out[i * n + j] =
          (((x * 0.3f - 1.7f) * x + square) * x - square) / (x + 2);
    }
}

// Its result leaves the wider function in no array.
KERNEL int weigh(long n, const int *a, const int *weights) {
  int most = 0;
  // OPTIMIZED: widened
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int each = a[i * n + j] * weights[j] * weights[i];
      most = each > most ? each : most;
    }
  return most;
}

DRIVER int main(void) {
  for (long n = 1; n < 200; n = 2 * n + 7) {
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(polynomial(n, floats(n * n), floats(n * n)));
    TRY(printf("%d\n", weigh(n, ints(n * n), ints(n))));
  }
}
