// Array shapes and index types.
// RUN: %compare %s

#include "../Inputs/harness.h"

KERNEL void fixed(double a[20][30], double b[30][20]) {
  // OPTIMIZED
  for (int i = 0; i < 20; i++)
    for (int j = 0; j < 30; j++)
      a[i][j] += b[j][i];
}

KERNEL void variable(int n, int m, double a[n][m], double b[m][n]) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += b[j][i];
}

KERNEL void padded_long(long n, long ld, double *a, const double *b) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * ld + j] += b[j * ld + i];
}

KERNEL void padded_size(size_t n, size_t ld, double *a, const double *b) {
  // OPTIMIZED
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      a[i * ld + j] += b[j * ld + i];
}

KERNEL void padded_unsigned(unsigned n, unsigned ld, double *a,
                            const double *b) {
  // OPTIMIZED
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      a[i * ld + j] += b[j * ld + i];
}

KERNEL void four_dimensions(int n, int m, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < m; l++)
          a[((i * m + j) * n + k) * m + l] += b[((l * n + k) * m + j) * n + i];
}

KERNEL void divided(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[(j / 2) * n + i % 3];
}

struct Point {
  double x, y;
};

KERNEL void structs(int n, struct Point *p, const struct Point *q) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      p[i].x += q[j].y * p[i].y;
      p[i].y -= q[j].x / 64;
    }
}

KERNEL void bumping(int n, double *out, const double *in) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    const double *p = in + i;
    for (int j = 0; j < n; j++) {
      *out++ += *p;
      p += n;
    }
  }
}

DRIVER int main(void) {
  TRY(fixed((void *)doubles(600), (void *)doubles(600)));
  FOR_SIZES(n) {
    int size = n * (n + 3);
    TRY(variable(n, n + 3, (void *)doubles(size), (void *)doubles(size)));
    TRY(padded_long(n, n + 3, doubles(size), doubles(size)));
    TRY(padded_size(n, n + 3, doubles(size), doubles(size)));
    TRY(padded_unsigned(n, n + 3, doubles(size), doubles(size)));
    TRY(four_dimensions(n, 3, doubles(9 * n * n), doubles(9 * n * n)));
    TRY(divided(n, doubles(n * n), doubles(n * n)));
    TRY(structs(n, (void *)doubles(2 * n), (void *)doubles(2 * n)));
    TRY(bumping(n, doubles(n * n), doubles(n * n)));
  }
}
