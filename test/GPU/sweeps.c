// Several steps of a stencil, and the stages of a pipeline, in one launch.
// RUN: %on-gpu %s %native --with='target=gpu force'
// RUN: %assemble %t.0
// RUN: %t.plain > %t.expected
// RUN: env STAND_IN_GRID=1 POLYLOOM_GPU_REQUIRED=1 %t.1 | diff %t.expected -
#include "../Inputs/harness.h"

#include <math.h>

#define INSIDE(margin)                                                         \
  for (int i = margin; i < n - (margin); i++)                                  \
    for (int j = margin; j < m - (margin); j++)

KERNEL void star(int steps, int n, int m, double (*a)[m], double (*b)[m]) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    INSIDE(1)
    b[i][j] =
        0.2 * (a[i][j] + a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    INSIDE(1)
    a[i][j] =
        0.2 * (b[i][j] + b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

// The buffers take turns, the reach is lopsided, and a weight is only read.
KERNEL void box(int steps, int n, int m, float *u, float *v, const float *w) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    INSIDE(2)
    v[i * m + j] = w[i * m + j] * u[(i - 2) * m + j + 1] -
                   u[(i + 1) * m + j - 2] / (float)(t + 2);
    float *next = v;
    v = u;
    u = next;
  }
}

// Three fields in place, and a border that follows the time.
KERNEL void waves(int steps, int n, int m, double (*x)[m], double (*y)[m],
                  double (*z)[m], const double *source) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++)
      y[0][j] = source[t];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++)
        y[i][j] -= 0.5 * (z[i][j] - z[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++)
        x[i][j] -= 0.5 * (z[i][j] - z[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m - 1; j++)
        z[i][j] -= 0.7 * (x[i][j + 1] - x[i][j] + y[i + 1][j] - y[i][j]);
  }
}

// No thread may divide by what lies outside the margins.
KERNEL void clamped(int steps, int n, int m, int (*restrict a)[m],
                    int (*restrict b)[m]) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    INSIDE(0)
    b[i][j] =
        (a[i > 0 ? i - 1 : 0][j] + a[i][j < m - 1 ? j + 1 : j]) % 1000 | 1;
    INSIDE(0) a[i][j] = 100000 / b[i][j];
  }
}

// The fields are planes of one array, and one of them is only read.
KERNEL void planes(int steps, int n, int m, float (*restrict p)[n][m],
                   float (*restrict flux)[m]) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    INSIDE(1) {
      float slope = (p[0][i + 1][j] - p[0][i][j - 1]) * p[1][i][j];
      flux[i][j] = slope / 30;
      p[2][i][j] = slope / (1 + slope * slope);
    }
    INSIDE(1) p[0][i][j] += flux[i][j + 1] - p[2][i - 1][j];
  }
}

KERNEL void space(int steps, int n, float (*a)[n][n], float (*b)[n][n]) {
  // GPU: fused
  for (int t = 0; t < steps; t++) {
    for (int k = 1; k < n - 1; k++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          b[k][i][j] = (a[k - 1][i][j] + a[k + 1][i][j] + a[k][i - 1][j] +
                        a[k][i + 1][j + 1]) /
                       4;
    for (int k = 1; k < n - 1; k++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          a[k][i][j] = b[k][i][j];
  }
}

KERNEL void pipeline(int n, int m, const float (*in)[m], float (*wide)[m],
                     float (*soft)[m], float (*out)[m]) {
  // GPU: fused
  INSIDE(1) wide[i][j] = in[i][j - 1] + in[i][j] + in[i][j + 1];
  INSIDE(1) soft[i][j] = sqrtf(wide[i - 1][j] + wide[i][j] + wide[i + 1][j]);
  INSIDE(2) out[i][j] = 3 * in[i][j] - soft[i][j + 1] - soft[i - 1][j - 1];
}

DRIVER int main(void) {
  // Steps, rows and columns: less than a strip, and several each way.
  static const int Sizes[][3] = {
      {1, 5, 5}, {4, 9, 6}, {5, 7, 530}, {9, 135, 11}, {17, 12, 13}};
  for (int s = 0; s < 5; s++) {
    int t = Sizes[s][0], n = Sizes[s][1], m = Sizes[s][2], all = n * m;
    TRY(star(t, n, m, (void *)doubles(all), (void *)doubles(all)));
    TRY(box(t, n, m, floats(all), floats(all), floats(all)));
    TRY(waves(t, n, m, (void *)doubles(all), (void *)doubles(all),
              (void *)doubles(all), doubles(t)));
    TRY(clamped(t, n, m, (void *)ints(all), (void *)ints(all)));
    TRY(planes(t, n, m, (void *)floats(3 * all), (void *)floats(all)));
    TRY(pipeline(n, m, (void *)floats(all), (void *)floats(all),
                 (void *)floats(all), (void *)floats(all)));
  }
  for (int n = 4; n < 70; n += 63)
    TRY(space(3, n, (void *)floats(n * n * n), (void *)floats(n * n * n)));
}
