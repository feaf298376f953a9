// A plan for small sizes takes no care of the caches. Sizes between those and
// the ones that need tiles in time are left to the old loops. The rows run
// backwards, since with lanes of their own they would gain at every size.

// REQUIRES: x86_64, fma
// RUN: %cc -O3 -march=x86-64-v3 -mtune=znver3 -mllvm=-polyloom-profile %s -o %t
// RUN: env POLYLOOM_VARIANT=model %t 2>&1 | FileCheck %s
// CHECK-DAG: sizes 4-7 x 16-31 x 16-31 x 16-31: model 2
// CHECK-DAG: sizes 4-7 x 64-127 x 64-127 x 64-127: model 0
// CHECK-DAG: sizes 4-7 x 128-255 x 128-255 x 128-255: model 1
#include <stdlib.h>

__attribute__((noinline)) void smooth(int steps, int l, int m, int n,
                                      float *from, float *to) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < l - 1; z++)
      for (int y = 1; y < m - 1; y++)
        for (int x = n - 2; x > 0; x--) {
          int at = (z * m + y) * n + x;
          to[at] = (from[at - m * n] + from[at + m * n] + from[at - n] +
                    from[at + n] + from[at - 1] + from[at + 1]) *
                   0.125f;
        }
    float *old = from;
    from = to;
    to = old;
  }
}

int main(void) {
  for (volatile int n = 24; n < 250; n *= 3) {
    size_t cells = (size_t)n * n * n;
    float *both = calloc(2 * cells, sizeof *both);
    smooth(n % 2 + 4, n, n, n, both, both + cells);
    free(both);
  }
}
