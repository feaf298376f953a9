// Without timing, the model keeps the old loops where LLVM vectorizes them well,
// where rows collide in the cache, and where a loop is as short as a pair.
// REQUIRES: x86_64, fma
// RUN: %compare %s -march=x86-64-v3 --with=adapt=false | FileCheck %s \
// RUN:   --implicit-check-not="nest in 'any'" \
// RUN:   --implicit-check-not="nest in 'deltas'" \
// RUN:   --implicit-check-not="nest in 'distances'"
// CHECK: nest in 'sums'
//
// The loads of jammed rows stay apart.
// RUN: %cc -O3 -march=znver4 -S %s -o - | FileCheck %s --check-prefix=JAM
// JAM-LABEL: lookup.polyloom:
// JAM-NOT: vgather
// JAM: .Lfunc_end

#include "../Inputs/harness.h"

KERNEL void any(long n, long m, const unsigned char *a,
                const unsigned char *limit, unsigned char *restrict found) {
  for (long i = 0; i < n; i++) {
    int over = 0;
    for (long j = 0; j < m; j++)
      if (a[i * m + j] > limit[j])
        over = 1;
    found[i] = over;
  }
}

KERNEL void distances(long n, long m, const unsigned char *a,
                      const unsigned char *b, int *restrict out) {
  for (long i = 0; i < n; i++) {
    int sum = 0;
    for (long j = 0; j < m; j++)
      sum += abs(a[i * m + j] - b[j]);
    out[i] = sum;
  }
}

KERNEL void deltas(long n, long m, const unsigned char *in,
                   unsigned char *out) {
  for (long i = 0; i < n; i++) {
    unsigned char last = 0;
    for (long j = 0; j < m; j++) {
      unsigned char next = in[i * m + j];
      out[i * m + j] = next - last;
      last = next;
    }
  }
}

KERNEL void sums(long n, long m, const float *in, float *restrict out) {
  // OPTIMIZED
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++)
      out[i * m + j] = sum += in[i * m + j];
  }
}

KERNEL void interleave(long n, long m, const double *in, double *out) {
  // OPTIMIZED
  // FALLBACK: the loops are too short
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      out[j * n + i] = in[i * m + j];
}

KERNEL void lookup(long n, long m, const unsigned char *restrict code,
                   const float *restrict table, float *restrict out) {
  // OPTIMIZED
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++)
      sum += table[256 * j + code[i * m + j]];
    out[i] = sum;
  }
}

DRIVER int main(void) {
  size_t n = 600, m = 1000;
  TRY(any(n, m, bytes(n * m), bytes(m), bytes(n)));
  TRY(distances(n, m, bytes(n * m), bytes(m), ints(n)));
  TRY(deltas(n, m, bytes(n * m), bytes(n * m)));
  TRY(sums(n, m, floats(n * m), floats(n * m)));
  TRY(interleave(n, m, doubles(n * m), doubles(n * m)));
  TRY(interleave(2, n * m / 2, doubles(n * m), doubles(n * m)));
  TRY(lookup(n, m, bytes(n * m), floats(256 * m), floats(n)));
}
