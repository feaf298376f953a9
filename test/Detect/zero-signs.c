// Of two zeros, fmin and fmax give the one that they give without the plugin.
// REQUIRES: x86_64
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s %native --with=force --with='force register-tiling=false candidate=fused'
// RUN: %compare %s %native --results-only --with=

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void row_minima(int n, float *least, const float *a) {
  for (int i = 0; i < n; i++) {
    float s = a[i * n];
    for (int j = 0; j < n; j++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may meet zeros of both signs
      s = fminf(a[i * n + j], s);
    least[i] = s;
  }
}

// Only the new order makes this a reduction in the innermost loop.
KERNEL void running_maxima(int n, float *most, const float *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      most[i] = fmaxf(most[i], a[i * n + j]);
}

KERNEL void norms(int n, float *most, const float *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    float s = 0;
    for (int i = 0; i < n; i++)
      s = fmaxf(s, fabsf(a[i * n + j]));
    most[j] = s;
  }
}

KERNEL void softmax(int n, float *restrict out, const float *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    float top = -INFINITY;
    for (int i = 0; i < n; i++)
      top = fmaxf(top, a[i * n + j]);
    for (int i = 0; i < n; i++)
      out[i * n + j] = expf(a[i * n + j] - top);
  }
}

KERNEL void rectify(int n, float *out, const float *a) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] = fmaxf(0, a[i * n + j]);
}

// The first two iterations become a vector of two.
KERNEL void shifted(int n, float *restrict out, float *restrict a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    out[i] = fmaxf(a[i], 0);
  for (int i = 2; i < n; i++)
    a[i] = out[i - 2] + 1;
}

KERNEL void pairs(int n, float *restrict out, const float *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int part = 0; part < 2; part++)
        // CHECK-DAG: :[[@LINE+1]]:{{.*}}may meet zeros of both signs
        out[2 * (i * n + j) + part] = fmaxf(a[2 * (i * n + j) + part], 0);
}

// The dependence lets LLVM take two iterations at once.
KERNEL void lagging(int n, float *a) {
  for (int j = 0; j < n; j++)
    for (int i = 2; i < n; i++)
      // CHECK-DAG: :[[@LINE+1]]:{{.*}}may meet zeros of both signs
      a[j * n + i] = fmaxf(0, a[j * n + i - 2] * a[j * n + i + 1]);
}

// No tie is possible, but the sum must still turn -0 into 0.
KERNEL void capped(int n, float *restrict t, const float *restrict a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    __builtin_memset(t + i * n, 0, n * sizeof *t);
    for (int j = 0; j < n; j++)
      t[i * n + j] = fminf(0.5f, a[j * n + i] + t[i * n + j]);
  }
}

KERNEL void cleared_first(int n, float *restrict t, const float *a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      t[i * n + j] = -0.0f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      t[i * n + j] = fmaxf(t[i * n + j], a[i * n + j]);
}

DRIVER static float *zeros(int count) {
  float *data = floats(count);
  for (int i = 0; i < count; i++)
    data[i] = draw() % 2 ? 0.0f : -0.0f;
  return data;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(row_minima(n, zeros(n), zeros(n * n)));
    TRY(running_maxima(n, zeros(n), zeros(n * n)));
    TRY(norms(n, zeros(n), zeros(n * n)));
    TRY(softmax(n, zeros(n * n), zeros(n * n)));
    TRY(rectify(n, zeros(n * n), zeros(n * n)));
    TRY(shifted(n, zeros(n), zeros(n)));
    TRY(pairs(n, zeros(2 * n * n), zeros(2 * n * n)));
    TRY(lagging(n, zeros(n * n + 1)));
    TRY(capped(n, zeros(n * n), zeros(n * n)));
    TRY(cleared_first(n, zeros(n * n), zeros(n * n)));
  }
}
