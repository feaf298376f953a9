// A loop may step by a number that is known only at run time.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void groups(int rows, int n, int size, const int *w, const float *scale,
                   float *y) {
  // OPTIMIZED: specialized
  // FALLBACK: not a whole number of steps
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < n; c += size) {
      int sum = 0;
      for (int k = 0; k < size; k++)
        sum += w[r * n + c + k];
      y[r] += sum * scale[(r * n + c) / size];
    }
}

// The innermost loop divides its counter, but is no flat loop: it has one row.
KERNEL void scaled(int rows, int n, int size, const float *restrict scale,
                   float *restrict y) {
  // OPTIMIZED: specialized
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < n; c += size)
      for (int k = 0; k < size; k++)
        y[r * n + c + k] *= scale[(c + k) / size];
}

KERNEL void every(int n, int first, int step, double *a) {
  // OPTIMIZED: interchanged
  for (int j = 0; j < n; j++)
    for (int i = first; i <= n; i += step)
      a[i * n + j] = a[i * n + j] / 3 + i;
}

KERNEL void falling(long n, long step, double *a) {
  // OPTIMIZED
  for (long j = 0; j < n; j++)
    for (long i = n - 1; i >= 0; i -= step)
      a[i * n + j] /= 3;
}

// With a negative step it ends by wrapping around.
KERNEL void wrapping(unsigned n, unsigned first, unsigned step, double *a) {
  // OPTIMIZED
  // FALLBACK: expected form
  for (unsigned j = 0; j < n; j++)
    for (unsigned i = first; i < n; i += step)
      a[i * n + j] /= 3;
}

DRIVER int main(void) {
  for (int size = 8; size <= 256; size *= 2)
    TRY(groups(9, 3 * size, size, ints(27 * size), floats(27), floats(9)));
  for (int size = 1; size <= 256; size *= 2)
    TRY(scaled(9, 3 * size, size, floats(3), floats(27 * size)));
  FOR_SIZES(n)
    for (int step = 1; step < 9; step += 3) {
      TRY(groups(9, n, step, ints(10 * n + 9), floats(10 * n), floats(9)));
      TRY(every(n, step - 1, step, doubles(n * n + n)));
      TRY(falling(n, step, doubles(n * n)));
      TRY(wrapping(n, 3, step, doubles(n * n)));
      TRY(wrapping(n, 3, -step, doubles(n * n)));
    }
}
