// A subscript from a table is unknown, and the others stay exact.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4' \
// RUN:   --with='force verify'

#include "../Inputs/harness.h"

KERNEL void sparse(int rows, int n, const int *start, const int *column,
                   const float *value, const float *in, float *out) {
  for (int r = 0; r < rows; r++)
    // OPTIMIZED
    // FALLBACK: overlap
    for (int f = 0; f < n; f++) {
      float sum = 0;
      for (int e = start[r]; e < start[r + 1]; e++)
        sum += value[e] * in[column[e] * n + f];
      out[r * n + f] = sum;
    }
}

// Rows repeat, so their order matters. The columns are independent.
KERNEL void scatter(int count, int n, int ld, const int *row, const double *in,
                    double *out) {
  // OPTIMIZED
  // FALLBACK: a subscript of out leaves its row
  for (int f = 0; f < n; f++)
    for (int e = 0; e < count; e++)
      out[row[e] * ld + f] = out[row[e] * ld + f] / 3 + in[e * n + f];
}

// It reads rows that it has written.
KERNEL void parents(int n, const long *parent, double *a) {
  // OPTIMIZED
  for (int f = 0; f < n; f++)
    for (int i = 0; i < n; i++)
      a[i * n + f] += a[parent[i] * n + f] / 3;
}

KERNEL void lists(int n, int width, int most, const int *near, const float *in,
                  float *out) {
  // OPTIMIZED
  for (int f = 0; f < width; f++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < most; k++)
        out[i * width + f] += in[near[i * most + k] * width + f];
}

KERNEL void mirrored(int n, int side, const int *row, const int *column,
                     const float *taps, const float *in, float *out) {
  // OPTIMIZED
  // FALLBACK: do not count up
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
          sum += taps[i * side + j] * in[row[y + i] * n + column[x + j]];
      out[y * n + x] = sum;
    }
}

KERNEL void sides(int n, const int *west, const int *east, const float *in,
                  float *out) {
  // OPTIMIZED
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[y * n + x] = in[y * n + west[x]] - in[y * n + east[x]];
}

// The product wraps around to a valid subscript.
KERNEL void wrapping(unsigned n, const unsigned *row, const float *in,
                     float *out) {
  // OPTIMIZED
  // FALLBACK: wrap
  for (unsigned f = 0; f < n; f++)
    for (unsigned e = 0; e < n; e++)
      out[e * n + f] = in[row[e] * n + f];
}

// The nest changes its table, which is behind its last row.
KERNEL void overwritten(int n, const int *row, const int *in, int *out) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (int f = 0; f < n; f++)
    for (int e = 0; e < n; e++)
      out[e * n + f] = in[row[e] * n + f] & 3;
}

DRIVER static int *below(int count, int limit) {
  int *table = ints(count);
  for (int i = 0; i < count; i++)
    table[i] = draw() % limit;
  return table;
}

DRIVER static int *mirror(int n, int count, int shift) {
  int *table = ints(count);
  for (int i = 0; i < count; i++)
    table[i] = n - 1 - abs(n - 1 - abs(i - shift));
  return table;
}

DRIVER int main(void) {
  for (int n = 4; n < 70; n = 2 * n - 1) {
    for (int apart = 0; apart < 2; apart++) {
      int *start = ints(n + 1);
      for (int r = 0, next = 0; r <= n; r++, next += draw() % 9)
        start[r] = next;
      float *in = floats(n * n);
      TRY(sparse(n, n, start, below(9 * n, n), floats(9 * n), in,
                 apart ? floats(n * n) : in));
    }
    for (int ld = n - 1; ld <= n; ld++)
      TRY(scatter(20, n, ld, below(20, 7), doubles(20 * n), doubles(7 * n)));
    long *parent = (long *)bytes(n * sizeof(long));
    for (int i = 0; i < n; i++)
      parent[i] = draw() % n;
    TRY(parents(n, parent, doubles(n * n)));
    TRY(lists(9, n, 5, below(45, 9), floats(9 * n), floats(9 * n)));
    TRY(mirrored(n, 5, mirror(n, n + 4, 2), mirror(n, n + 4, 2), floats(25),
                 floats(n * n), floats(n * n)));
    TRY(mirrored(n, 5, below(n + 4, n), below(n + 4, n), floats(25),
                 floats(n * n), floats(n * n)));
    TRY(sides(n, mirror(n, n, 1), mirror(n, n, -2), floats(n * n),
              floats(n * n)));
    for (int apart = 0; apart < 2; apart++) {
      int *out = below(n * n, n);
      TRY(overwritten(n, apart ? below(n, n) : out + n, ints(n * n), out));
    }
  }
  for (unsigned high = 0; high < 2; high++) {
    unsigned *row = (unsigned *)below(16, 16);
    row[3] += high << 28;
    TRY(wrapping(16, row, floats(256), floats(256)));
  }
}
