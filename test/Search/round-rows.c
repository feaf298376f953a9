// Sixteen rows at once do not fit one set of the cache, so the model leaves rows
// of 4 KiB to the old loops.
// REQUIRES: avx512
// RUN: %compare %s -march=znver4 --with=adapt=false --with=

#include "../Inputs/harness.h"

KERNEL void sums(long n, long m, const float *in, float *restrict out) {
  // OPTIMIZED: vectorized
  // FALLBACK: its rows collide in the cache
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++)
      out[i * m + j] = sum += in[i * m + j];
  }
}

DRIVER int main(void) {
  for (size_t n = 1200, m = 1000; m <= 1024; m += 24)
    TRY(sums(n, m, floats(n * m), floats(n * m)));
}
