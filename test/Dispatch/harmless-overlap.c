// Arrays may interleave, and a source may be the destination if each cell is
// read before it is written.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4' \
// RUN:   --with='force verify'

#include "../Inputs/harness.h"

#define UPDATE                                                                 \
  for (int k = 0; k < depth; k++)                                              \
    for (int j = 0; j < n; j++)                                                \
      c[i * ld + j] -= a[i * ld + k] * b[k * ld + j];

// This one is called with panels only.
KERNEL void panels(int n, int depth, int ld, const double *a, const double *b,
                   double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    UPDATE
}

KERNEL void sliding(int n, int depth, int ld, const double *a, const double *b,
                    double *c) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (int i = 0; i < n; i++)
    UPDATE
}

KERNEL void blocks(int n, int ld, int plane, const float *from, float *to) {
  // OPTIMIZED
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      for (int z = 0; z < n; z++)
        to[z * plane + y * ld + x] += from[x * plane + y * ld + z];
}

// This one is called in place only.
KERNEL void blend(int n, const float *from, float *to) {
  // OPTIMIZED
  for (int x = 0; x < n; x++) {
    float level = 0;
    for (int y = 0; y < n; y++)
      to[y * n + x] = level = level / 2 + from[y * n + x];
  }
}

KERNEL void other_rows(int n, int ld, const float *from, float *to) {
  // OPTIMIZED
  // FALLBACK: to and from overlap
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      to[y * n + x] = from[y * ld + x] * 3;
}

KERNEL void reads_behind(int n, const float *from, float *to) {
  // FALLBACK: to and from overlap
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      to[y * n + x] = from[y * n + x] + from[x * n + y];
}

// The model loads again for the second store.
KERNEL void reads_again(int n, const float *from, float *to, float *other) {
  // FALLBACK: to and from overlap
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) {
      float value = from[y * n + x];
      to[y * n + x] = value + 1;
      other[y * n + x] = value * 3;
    }
}

// Nothing keeps the two nests in order.
KERNEL void unchained(int n, const float *from, float *to, float *other) {
  // FALLBACK: to and from overlap
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) {
      other[y * n + x] = from[y * n + x] * 3;
      to[y * n + x] = x + y;
    }
}

// The sum moves into the destination before all of the source is read.
KERNEL void accumulates(int n, const float *from, const float *w, float *to) {
  // FALLBACK: to and from overlap
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += from[y * n + x] * w[k];
      to[y * n + x] = sum;
    }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int ld = n + 7;
    double *w = doubles(ld * ld);
    TRY(panels(n, 7, ld, w + 7 * ld, w + 7, w + 7 * ld + 7));
    float *f = floats(n * n);
    TRY(blend(n, f, f));
    for (int stride = n; stride < n + 2; stride++) {
      f = floats(n * n + n);
      TRY(other_rows(n, stride, f, f));
    }
    f = floats(n * n);
    TRY(reads_behind(n, f, f));
    f = floats(n * n);
    TRY(reads_again(n, f, f, floats(n * n)));
    f = floats(n * n);
    TRY(unchained(n, f, f, floats(n * n)));
    f = floats(n * n);
    TRY(accumulates(n, f, floats(n), f));
  }
  // Through all columns, in rows above and below.
  for (int shift = -50; shift <= 50; shift++) {
    double *c = doubles(600) + 100;
    TRY(sliding(9, 5, 20, c + shift, doubles(200), c));
  }
  // Side by side in a row, and in a plane.
  for (int shift = 5; shift <= 50; shift += 45) {
    float *f = floats(1000);
    TRY(blocks(5, 10, 100, f + shift, f));
  }
}
