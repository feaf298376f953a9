// Each way of dividing a nest among threads gives the bits of the source, at
// any thread count.

// RUN: %compare %s --with='force parallel' \
// RUN:   --with='force parallel tile-sizes=8,5,7' --threads=1,2,3,7,64 \
// RUN:   %native -fopenmp
// RUN: %ir %s | %inspect='print<polyloom-schedule>' -polyloom-parallel \
// RUN:   2>&1 | FileCheck %s
#include "../Inputs/harness.h"

// CHECK-LABEL: 'single'
// CHECK: threads share boxes {S0: i}
KERNEL void single(int n, float *y, const float *x) {
  // THREADS
  for (int i = 0; i < n; i++)
    y[i] = y[i] / x[i] + 1;
}

// CHECK-LABEL: 'collapsed'
// CHECK: threads share boxes {S0: c} {S0: i}
KERNEL void collapsed(int channels, int n, float (*a)[n][n]) {
  // THREADS
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        a[c][i][j] = a[c][i][j] * 0.5f + a[c][i][j - 1];
}

// Each thread keeps its columns through all rows, with no barrier between.
// CHECK-LABEL: 'columns'
// CHECK: threads share boxes {S0: j}
// CHECK-NEXT: {S0: i
KERNEL void columns(int n, double (*a)[n]) {
  // THREADS
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = a[i][j] / 3 + a[i - 1][j];
}

// CHECK-LABEL: 'triangle'
// CHECK: threads share the product
KERNEL void triangle(int n, double (*c)[n], double (*a)[n]) {
  // THREADS: packed
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

// CHECK-LABEL: 'jacobi'
// CHECK: threads share trapezoids
KERNEL void jacobi(int steps, int n, double (*a)[n], double (*b)[n]) {
  // THREADS
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4;
  }
}

// A cube has too few planes for many threads, which then cut its rows too.
// CHECK-LABEL: 'cube'
// CHECK: threads share trapezoids
// CHECK: with fewer than 8 rows for each thread
// CHECK: threads share boxes {S0: {{i1?}}} {S0: {{j|i2}}}
KERNEL void cube(int steps, int n, float (*a)[n][n], float (*b)[n][n]) {
  // THREADS
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n; k++)
          b[i][j][k] = (a[i - 1][j][k] + a[i + 1][j][k] + a[i][j][k - 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 0; k < n; k++)
          a[i][j][k] = (b[i - 1][j][k] + b[i + 1][j][k] + b[i][j - 1][k] +
                        b[i][j + 1][k]) /
                       4;
  }
}

// The two statements have no bound on the skewed axis in common.
KERNEL void uneven(int steps, int m, int n, unsigned (*a)[n],
                   unsigned (*b)[n]) {
  // THREADS
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++) {
      b[t + 1][i] = (a[t][i + 1] + b[t][i + 1] - b[t + 1][i + 1]) % 13;
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i - 1][j] + b[i][j] + b[i - 1][j + 1];
    }
}

// CHECK-LABEL: 'seidel'
// CHECK: threads share a wavefront
KERNEL void seidel(int steps, int n, double (*a)[n]) {
  // THREADS
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
}

// The first thread finds a scalar that all use, and a scalar leaves the nest.
// CHECK-LABEL: 'deflate'
// CHECK: threads share
KERNEL double deflate(int steps, int n, double (*a)[n]) {
  double norm = 0;
  // THREADS
  for (int t = 0; t < steps; t++) {
    norm = 1;
    for (int i = 0; i < n; i++)
      norm += a[i][i];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = a[i][j] / norm + 1;
  }
  return norm;
}

// Each thread needs a scratch row of its own.
// CHECK-LABEL: 'scratch'
// CHECK: threads share
KERNEL void scratch(int n, double (*a)[n], double *row) {
  // THREADS
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = a[i][j] / 3;
    for (int j = 0; j < n; j++)
      a[i][j] = row[n - 1 - j] + row[j] * 2;
  }
}

// CHECK-LABEL: 'factor'
// CHECK: threads share the product
KERNEL void factor(int n, double (*a)[n]) {
  // THREADS
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k] + n;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

DRIVER static void *square(int n) { return doubles((size_t)n * n); }

DRIVER static void run(int n) {
  TRY(single(n, floats(n), floats(n)));
  TRY(collapsed(3, n, (void *)floats((size_t)3 * n * n)));
  TRY(columns(n, square(n)));
  TRY(triangle(n, square(n), square(n)));
  TRY(jacobi(n / 4 + 1, n, square(n), square(n)));
  int side = n / 2;
  size_t cells = (size_t)side * side * side;
  TRY(cube(3, side, (void *)floats(cells), (void *)floats(cells)));
  TRY(uneven(n / 8, n - 1, n, square(n), square(n)));
  TRY(seidel(5, n, square(n)));
  TRY(printf("%a\n", deflate(3, n, square(n))));
  TRY(scratch(n, square(n), doubles(n)));
  TRY(factor(n, square(n)));
}

DRIVER int main(void) {
  FOR_SIZES(n)
    run(n);
  run(201);
}
