// The shapes of nests that become kernels.
// RUN: %on-gpu %s --with='target=gpu force'
// RUN: %assemble %t.0
// A grid of any size covers the loops.
// RUN: %t.plain > %t.expected
// RUN: env STAND_IN_GRID=1 POLYLOOM_GPU_REQUIRED=1 %t.1 | diff %t.expected -
// RUN: env STAND_IN_GRID=2 POLYLOOM_GPU_REQUIRED=1 %t.1 | diff %t.expected -
#include "../Inputs/harness.h"

KERNEL void single(int n, float s, float *a, const float *b) {
  // GPU: offloaded
  for (int i = 0; i < n; i++)
    a[i] = b[n - 1 - i] * s + (float)i;
}

KERNEL void transposed(int n, double *a, const double *b) {
  // GPU
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++)
      a[i * n + j] += b[j * n + i];
}

// Threads for the whole square would never finish.
KERNEL void banded(int n, float (*restrict a)[5], const float *x) {
  // GPU
  for (int i = 0; i < n; i++)
    for (int j = i > 2 ? i - 2 : 0; j < n && j <= i + 2; j++)
      a[i][j - i + 2] = x[i] - x[j];
}

KERNEL void fiveLoops(int n, int (*a)[n][n][n][n]) {
  // GPU
  for (int p = 0; p < n; p++)
    for (int q = 1; q < n; q++)
      for (int r = 0; r < n; r++)
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            a[p][q][r][i][j] += (((p * 7 + q) * 7 + r) * 7 + i) * 7 + j;
}

KERNEL void swapped(int steps, int n, double *u, double *v) {
  // GPU
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] =
            0.3 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1]);
    double *w = u;
    u = v;
    v = w;
  }
}

KERNEL void clamped(int n, float *out, const float *in) {
  // GPU
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] =
          in[(i > 0 ? i - 1 : 0) * n + j] - in[i * n + (j < n - 1 ? j + 1 : j)];
}

KERNEL void wavefront(int steps, int n, double (*a)[n]) {
  // GPU: skewed
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i + 1][j]) / 3;
}

KERNEL void eliminate(int n, double **a) {
  // GPU
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

KERNEL void nearest(int n, int *index, float *gap, const float *x) {
  // GPU
  for (int i = 0; i < n; i++) {
    float least = 9;
    int at = -1;
    for (int j = 0; j < i; j++) {
      float d = (x[i] - x[j]) * (x[i] - x[j]);
      if (d < least)
        least = d, at = j;
    }
    index[i] = at;
    gap[i] = least;
  }
}

// A scalar goes from kernel to kernel, from step to step, and to the caller.
KERNEL double carried(int steps, int n, double scale, double (*a)[n]) {
  // GPU
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = a[i][j] * scale + 0.25;
    scale = 1 / (1 + a[0][0]);
  }
  return scale;
}

KERNEL void scratch(int n, double *restrict a, double *restrict row) {
  // GPU
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = a[i * n + j] * 3;
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[j] - row[n - 1 - j];
  }
}

// isl writes the extent of w with fractions.
KERNEL void digits(unsigned n, unsigned m, unsigned first,
                   unsigned char *restrict out,
                   const unsigned char *restrict in,
                   const unsigned char *restrict w) {
  for (unsigned i = 0; i < n; i++)
    // GPU
    for (unsigned j = 0; j < m; j++) {
      int t = i * 3 + j + first;
      out[j] = in[i * 100 + j] - w[t / 10 % 10 + t % 10];
    }
}

// A thread for each cell of a would have one value of j, and all its odd ones.
KERNEL void parities(long n, long m, double *restrict a, double *restrict b) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = i + 1; k < m; k++) {
        a[k] = (a[k] + 0.25) * 0.5;
        if (j % 2 != 0)
          b[(j * n + i) * m + k] = a[k] * 0.5;
        a[j + 1] = (a[j + 1] + (double)k) * 0.5;
      }
}

DRIVER static double **rows(int n) {
  static double *table[70];
  for (int i = n; i-- > 0;) {
    table[i] = doubles(n);
    table[i][i] += n;
  }
  return table;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(single(n * n, 0.3f, floats(n * n), floats(n * n)));
    TRY(transposed(n, doubles(n * n), doubles(n * n)));
    TRY(swapped(n % 4 + 2, n, doubles(n * n), doubles(n * n)));
    TRY(clamped(n, floats(n * n), floats(n * n)));
    TRY(wavefront(3, n, (void *)doubles(n * n)));
    TRY(eliminate(n, rows(n)));
    TRY(nearest(3 * n, ints(3 * n), floats(3 * n), floats(3 * n)));
    TRY(printf("%a\n", carried(3, n + 1, 0.7, (void *)doubles(4900))));
    TRY(scratch(n, doubles(n * n), doubles(n)));
  }
  for (int n = 0; n < 6; n++)
    TRY(fiveLoops(n, (void *)ints(n * n * n * n * n)));
  TRY(digits(9, 70, 5, bytes(70), bytes(900), bytes(19)));
  TRY(parities(9, 12, doubles(12), doubles(972)));
  TRY(banded(100000, (void *)floats(500000), floats(100000)));
  // So many blocks that each does the work of several.
  TRY(clamped(1031, floats(1031 * 1031), floats(1031 * 1031)));
}
