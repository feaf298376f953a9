// Nests that are no matrix products keep their sums in registers too.
// RUN: %compare %s %native --with=force --with='force vector-bits=128 vector-registers=16'

#include "../Inputs/harness.h"

KERNEL void filter(int n, int taps, const float *in, const float *weights,
                   float *out) {
  // OPTIMIZED: register-tiled, vectorized
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += weights[k] * in[i + k];
    out[i] = sum;
  }
}

KERNEL void convolve(int n, int w, const float *in, const float *weights,
                     float *out) {
  // OPTIMIZED: register-tiled, vectorized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < w; k++)
        for (int l = 0; l < w; l++)
          out[i * n + j] += weights[k * w + l] * in[(i + k) * (n + w) + j + l];
}

DRIVER int main(void) {
  for (int n = 0; n < 70; n++)
    for (int w = 0; w < 4; w++) {
      TRY(filter(n, 5 * w, floats(n + 5 * w), floats(5 * w), floats(n)));
      TRY(convolve(n, w, floats((n + w) * (n + w)), floats(w * w),
                   floats(n * n)));
    }
}
