// Clamps, periodic edges and padding tests leave the interior.
// RUN: %compare %s --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

static int clamp(int x, int last) { return x < 0 ? 0 : x > last ? last : x; }

KERNEL void clamped(int n, const double *in, double *out) {
  // OPTIMIZED: split
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] =
          in[clamp(i - 1, n - 1) * n + j] + in[i * n + clamp(j + 2, n - 1)];
}

KERNEL void periodic(int n, const double *in, double *out) {
  // OPTIMIZED: split
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = in[(i + 1) % n * n + j] - in[i * n + (j + n - 1) % n];
}

KERNEL void padded(int n, const double *in, double *out) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = (i > 0 ? in[(i - 1) * n + j] : 0) +
                       (j + 1 < n ? in[i * n + j + 1] : 0);
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(clamped(n, doubles(n * n), doubles(n * n)));
    TRY(periodic(n, doubles(n * n), doubles(n * n)));
    TRY(padded(n, doubles(n * n), doubles(n * n)));
  }
}
