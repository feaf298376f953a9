// Allocated storage may change its type between loops, so types rule out no
// overlap.
// RUN: %compare %s --with='force candidate=fused'

#include "../Inputs/harness.h"

KERNEL void two_passes(int n, float *restrict out, const float *mask,
                       double *wide) {
  // OPTIMIZED: fused
  // FALLBACK: overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] *= mask[i * n + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      wide[i * n + j] = out[i * n + j] + 1;
}

// The guard cannot tell how far the first pass reaches.
KERNEL void after_lookup(int n, float *restrict out, const float *table,
                         const long *restrict index, double *wide) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] *= table[index[i * n + j]];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      wide[i * n + j] = out[i * n + j] + 1;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int cells = n * n;
    TRY(two_passes(n, floats(cells), floats(cells), doubles(cells)));
    void *space = floats(2 * cells);
    TRY(two_passes(n, floats(cells), space, space));
    long *index = (long *)bytes(cells * sizeof(long));
    for (int i = 0; i < cells; i++)
      index[i] = draw() % cells;
    space = floats(2 * cells);
    TRY(after_lookup(n, floats(cells), space, index, space));
  }
}
