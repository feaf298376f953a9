// Updates under a condition reach the packed kernel, which writes no cell that
// the source leaves alone.
// RUN: %compare %s %native --with=force --with='force tile-sizes=8,16,5' \
// RUN:   --with='force vector-bits=128'

#include "../Inputs/harness.h"

#include <sys/mman.h>

KERNEL void shortest(int n, const float *a, const float *b, float *c) {
  // OPTIMIZED: packed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i * n + k] + b[k * n + j] < c[i * n + j])
          c[i * n + j] = a[i * n + k] + b[k * n + j];
}

// The sum would overflow where the first tests fail.
KERNEL void known(int n, const int (*a)[n], int (*c)[n]) {
  // OPTIMIZED
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (a[i][k] != INT32_MAX && c[i][j] > -400 && a[k][j] != INT32_MAX &&
            a[i][k] + a[k][j] < c[i][j])
          c[i][j] = a[i][k] + a[k][j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    size_t cells = (size_t)n * n;
    TRY(shortest(n, floats(cells), floats(cells), floats(cells)));
    // Nothing is shorter than zero, so this memory is only read.
    void *zeros = mmap(NULL, 1 << 16, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    TRY(shortest(n, floats(cells), floats(cells), zeros));
    munmap(zeros, 1 << 16);
    int *a = ints(cells);
    for (size_t i = 0; i < cells; i += 3)
      a[i] = INT32_MAX;
    TRY(known(n, (void *)a, (void *)ints(cells)));
  }
}
