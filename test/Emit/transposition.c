// Lanes in different rows move in runs, which shuffles turn into vectors.

// RUN: %compare %s %native --with=force --with='force vector-bits=128' \
// RUN:   --with='force vector-bits=512'
// RUN: %cc -O3 -mllvm -polyloom-force -mllvm -polyloom-vector-bits=256 \
// RUN:   -mllvm -polyloom-only-func=dots -S -emit-llvm %s -o - | FileCheck %s
#include "../Inputs/harness.h"

// CHECK-LABEL: define {{.*}} @dots.polyloom(
// CHECK: load <4 x float>
// CHECK: shufflevector <8 x float>
KERNEL void dots(int m, int n, const float (*a)[n], const float *x, float *y) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}

// Values pass from the stores that are held back to later reads, and a read
// ahead of the store must see the old value.
KERNEL void filter(int m, int n, const float (*x)[n], float (*y)[n]) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < m; i++)
    for (int j = 2; j < n - 1; j++)
      y[i][j] = (x[i][j] + x[i][j - 1] + y[i][j - 1] - y[i][j - 2]) /
                (2 + y[i][j + 1]);
}

KERNEL void solve(int m, int n, double (*p)[n], double (*x)[n]) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < m; i++) {
    for (int j = 1; j < n; j++) {
      p[i][j] = 1 / (4 - p[i][j - 1]);
      x[i][j] = (x[i][j] + x[i][j - 1]) / (3 + p[i][j]);
    }
    for (int j = n - 2; j >= 0; j--)
      x[i][j] = (x[i][j] + x[i][j + 1]) / (2 + p[i][j]);
  }
}

KERNEL void turn(int h, int w, const unsigned char *in, unsigned char *out) {
  // OPTIMIZED: vectorized
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[x * h + (h - 1 - y)] = in[y * w + x];
}

DRIVER int main(void) {
  FOR_SIZES(m)
    FOR_SIZES(n) {
      size_t cells = (size_t)m * n;
      TRY(dots(m, n, (void *)floats(cells), floats(n), floats(m)));
      TRY(filter(m, n, (void *)floats(cells), (void *)floats(cells)));
      TRY(solve(m, n, (void *)doubles(cells), (void *)doubles(cells)));
      TRY(turn(m, n, bytes(cells), bytes(cells)));
    }
}
