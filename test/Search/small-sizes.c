// A product has a second variant for small sizes, which needs no heap. Each of
// the two is right for every edge, and touches nothing outside its arrays.
// REQUIRES: compiler-rt
// RUN: %compare %s %native --with= --pins=model,1,2 | FileCheck %s
// RUN: %compare %s --with= --pins=1,2,3,4
// RUN: %compare %s %native --with= --pins=1,2 -fsanitize=address --results-only
// CHECK: in product: sizes 16-31 x 16-31 x 16-31: model 2, winner 2; {{.*}}packed{{.*}}; variant 2 (register-tiled, vectorized) {{[1-9][0-9]*}} runs

#include "../Inputs/harness.h"

KERNEL void product(long l, long m, long n, const float *a, const float *b,
                    float *c) {
  // OPTIMIZED: packed
  for (long i = 0; i < l; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < n; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

// Its loops count from one, and from where the caller says.
KERNEL void inner(long first, long m, long n, const double *a, const double *b,
                  double *c) {
  // OPTIMIZED: packed
  for (long i = first; i <= n; i++)
    for (long j = 1; j <= m; j++)
      for (long k = 1; k <= n; k++)
        c[(i - first) * m + j - 1] -=
            a[(i - first) * n + k - 1] * b[(k - 1) * m + j - 1];
}

// Its rows are frames that overlap, so the bound on them has a factor.
KERNEL void frames(long samples, long n, long bands, const float *signal,
                   const float *filters, float *out) {
  // OPTIMIZED: packed
  for (long start = 0; start + n <= samples; start += 24)
    for (long band = 0; band < bands; band++)
      for (long i = 0; i < n; i++)
        out[start / 24 * bands + band] +=
            signal[start + i] * filters[band * n + i];
}

// Without margins, for the sanitizer.
DRIVER static void *exactly(const void *from, size_t size) {
  return __builtin_memcpy(malloc(size), from, size);
}

DRIVER int main(void) {
  for (long m = 1; m < 70; m += m < 34 ? 1 : 7)
    for (long l = 9; l < 30; l += 3) {
      long n = 20 + m % 5 + (m < 8 ? 200 : 0);
      float *a = exactly(floats(l * n), 4 * l * n),
            *b = exactly(floats(n * m), 4 * n * m),
            *c = exactly(floats(l * m), 4 * l * m);
      product(l, m, n, a, b, c);
      show("product", c, 4 * l * m);
      free(a), free(b), free(c);
      TRY(inner(n + 1 - l, m, n, doubles(l * n), doubles(n * m),
                doubles(l * m)));
      TRY(frames(48 * l + m + n, n, m, floats(48 * l + m + n), floats(m * n),
                 floats((2 * l + 4) * m)));
    }
}
