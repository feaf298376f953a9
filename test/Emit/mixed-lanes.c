// Register tiles with interleaved fields, and with statements that have no
// vector form and run lane by lane.
// RUN: %compare %s %native --with=force --with='force tile-sizes=8'

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void fields(int n, float *out, const float *w, const float *rgb) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++)
        s = s * rgb[3 * (k * n + j) + 2] + w[i * n + k] * rgb[3 * (k * n + j)];
      out[i * n + j] = s;
    }
}

KERNEL void rare_call(int n, double *out, const double *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    double s = 1;
    for (int k = 0; k < n; k++) {
      double x = a[k * n + j];
      if (x > 0.9)
        x = exp(-x);
      s = s / (1 + x) + x;
    }
    out[j] = s;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(fields(n, floats(n * n), floats(n * n), floats(3 * n * n)));
    TRY(rare_call(n, doubles(n), doubles(n * n)));
  }
}
