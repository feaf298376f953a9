// A periodic border gives a stage an extent with a fraction in it.
// RUN: %compare %s --with=force \
// RUN:   --with='force tile-sizes=9,17,13 cache-sizes=1024,4096,16384'

#include "../Inputs/harness.h"

#include <math.h>

#define EACH_CELL(margin)                                                      \
  for (long i = margin; i < n - (margin); i++)                                 \
    for (long j = margin; j < m - (margin); j++)

static long clamp(long i, long n) { return i < 0 ? 0 : i >= n ? n - 1 : i; }

KERNEL void wrap(long n, long m, int steps, float *in, float *kept,
                 float *out) {
  float *first = calloc(n * m, sizeof(float));
  float *second = malloc(n * m * sizeof(float));
  // OPTIMIZED
  EACH_CELL(2) first[i * m + j] = in[i * m + j + 2] * in[i * m + j];
  EACH_CELL(1) {
    kept[i * m + j] =
        sqrtf(first[(i + n - 1) % n * m + j]) + first[i * m + j - 1];
  }
  EACH_CELL(0) {
    float sum = 1;
    for (int k = 0; k < steps; k++)
      sum = sum / 3 + kept[clamp(i + 2, n) * m + j];
    second[i * m + j] = sum;
  }
  EACH_CELL(1) {
    float sum = 1;
    for (int k = 0; k < steps; k++)
      sum = sum / 3 + second[i * m + j - 1];
    out[i * m + j] = sum;
  }
  free(first);
  free(second);
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    long cells = 3 * n * n;
    TRY(wrap(n, 3 * n, 2, floats(cells), floats(cells), floats(cells)));
  }
}
