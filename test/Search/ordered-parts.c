// Terms are computed in lanes, and then summed or compared in the order of the
// source. NaNs, zeros of both signs and ties come out as they do there.
// RUN: %compare %s %native --with=adapt=false --with=force
// RUN: %compare %s --with=force

#include "../Inputs/harness.h"

#include <math.h>

KERNEL double residual(int m, int n, const float *a, const float *w, float *b) {
  double norm = 0;
  // OPTIMIZED: vectorized, ordered
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n - 1; j++) {
      const float *at = &a[i * n + j];
      float r = (at[-1] + at[1] - 2 * *at) / w[i * n + j] +
                (at[-n - 1] - at[1 - n]) / (at[-n] + 3);
      b[i * n + j] = *at + r;
      norm += (double)r * r;
    }
  return norm;
}

KERNEL float length(int n, const float *x, const float *y, const int *used) {
  float sum = 0;
  // OPTIMIZED: ordered
  for (int i = 0; i < n; i++)
    if (used[i] > 0)
      sum += sqrtf(x[i] * x[i] - y[i]) / (y[i] + 1);
  return sum;
}

KERNEL float largest(int n, const float *x, int *where) {
  float best = x[0];
  int at = -1;
  // OPTIMIZED: ordered
  for (int i = 1; i < n; i++)
    if (x[i] > best) {
      best = x[i];
      at = i;
    }
  *where = at;
  return best;
}

KERNEL void range(int n, const float *x, float *ends) {
  float low = 1, high = -1;
  // OPTIMIZED: ordered
  for (int i = 0; i < n; i++) {
    low = x[i] <= low ? x[i] : low;
    high = high > x[i] ? high : x[i];
  }
  ends[0] = low;
  ends[1] = high;
}

// Few distinct values, which rise with the position for some kinds.
DRIVER static float *awkward(int n, int kind) {
  static const float Odd[] = {0.0f, -0.0f, NAN, INFINITY, -INFINITY, -1};
  float *x = floats(n + 1);
  for (int i = 0; i <= n; i++)
    x[i] = kind == 0     ? x[i]
           : kind == 1   ? (float)(i / 3)
           : draw() % 16 ? Odd[draw() % 2]
                         : Odd[draw() % (kind + 1)];
  return x;
}

DRIVER int main(void) {
  for (int n = 0; n < 5000; n = n < 5 ? n + 1 : 2 * n - 1) {
    TRY(printf("%a\n", residual(40, n, floats(40 * n), floats(40 * n),
                                floats(40 * n))));
    float *y = floats(n);
    for (int i = 0; i < n; i++)
      y[i] = -y[i] / 2;
    TRY(printf("%a\n", length(n, floats(n), y, ints(n))));
    for (int kind = 0; kind < 6; kind++) {
      TRY(printf("%a\n", largest(n, awkward(n, kind), ints(1))));
      TRY(range(n, awkward(n, kind), floats(2)));
    }
  }
}
