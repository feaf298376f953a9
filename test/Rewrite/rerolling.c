// Loops that were unrolled or blocked by hand are rolled up again.
// RUN: %compare %s %native --with=force --with='force tile-sizes=3'
// RUN: %ir %s | %inspect='print<polyloom-plan>' 2>&1 | FileCheck %s

#include "../Inputs/harness.h"

// CHECK-LABEL: function: blocks
// CHECK: rewrites: {{.*}}reroll-loops
KERNEL void blocks(int m, int n, const double *a, const double *b, double *c) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < m; i += 2)
    for (int j = 0; j + 1 < n; j += 2) {
      double sums[2][2] = {{0}};
      for (int k = 0; k < n; k++)
        for (int y = 0; y < 2; y++)
          for (int x = 0; x < 2; x++)
            sums[y][x] += a[(i + y) * n + k] * b[k * n + j + x];
      for (int y = 0; y < 2; y++)
        for (int x = 0; x < 2; x++)
          c[(i + y) * n + j + x] += sums[y][x];
    }
}

// The samples take turns in the variables.
// CHECK-LABEL: function: window
// CHECK: rewrites: {{.*}}read-through-copies{{.*}}reroll-loops
KERNEL void window(int shifts, int n, const float *taps, const float *in,
                   float *out) {
  // OPTIMIZED: vectorized
  for (int s = 0; s + 2 <= shifts; s += 2) {
    float first = 0, second = 0, even = in[s], odd;
    int i = 0;
    for (; i + 2 <= n; i += 2) {
      odd = in[s + i + 1];
      first += taps[i] * even, second += taps[i] * odd;
      even = in[s + i + 2];
      first += taps[i + 1] * odd, second += taps[i + 1] * even;
    }
    if (i < n)
      first += taps[i] * even, second += taps[i] * in[s + i + 1];
    out[s] = first, out[s + 1] = second;
  }
}

// All copies share the quotient, and look like the fields of a row.
// CHECK-LABEL: function: shared
// CHECK: rewrites: {{.*}}reroll-loops
KERNEL void shared(int n, const float *restrict a, const float *restrict b,
                   float *restrict c) {
  // OPTIMIZED
  for (int i = 0; i < n; i += 8)
    for (int k = 0; k < n; k++) {
      float factor = 1 / b[k];
      for (int lane = 0; lane < 8; lane++)
        c[i + lane] += a[i + lane + k] * factor;
    }
}

// Rolled up, the second row would be read after the first is written.
// CHECK-LABEL: function: ordered
// CHECK-NOT: reroll-loops
KERNEL void ordered(int n, double *a) {
  // OPTIMIZED
  for (int i = 1; i + 1 < n; i += 2)
    for (int j = 0; j + 1 < n; j++) {
      a[i * n + j] += a[(i - 1) * n + j + 1];
      a[(i + 1) * n + j] += a[i * n + j + 1];
    }
}

// The copies differ in a factor.
// CHECK-LABEL: function: unlike
// CHECK-NOT: reroll-loops
KERNEL void unlike(int n, const double *a, double *b) {
  // OPTIMIZED
  for (int i = 0; i + 1 < n; i += 2)
    for (int j = 0; j < n; j++) {
      b[i * n + j] = a[j * n + i] * 3;
      b[(i + 1) * n + j] = a[j * n + i + 1] * 5;
    }
}

// The steps over tiles are no rows, for the last tile is cut short.
KERNEL void tiles(int n, const float *a, float *b) {
  // OPTIMIZED
  for (int y = 0; y < n; y++)
    for (int first = 0; first < n; first += 16)
      for (int x = 0; x < (n - first < 16 ? n - first : 16); x++)
        b[y * n + first + x] += a[y * n + first + x] * y;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int even = n + n % 2;
    TRY(blocks(n, n, doubles(even * n), doubles(n * n), doubles(even * n)));
    TRY(window(n + 3, n, floats(n), floats(2 * n + 5), floats(n + 3)));
    TRY(window(n, n + 3, floats(n + 3), floats(2 * n + 5), floats(n)));
    TRY(shared(n, floats(2 * n + 8), floats(n), floats(n + 8)));
    TRY(tiles(n | 33, floats((n | 33) * (n | 33)),
              floats((n | 33) * (n | 33))));
    TRY(ordered(n, doubles(n * n)));
    TRY(unlike(n, doubles(n * n), doubles(n * n)));
  }
}
