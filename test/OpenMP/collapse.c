// The loops of the user's own `collapse` are recovered, and each thread's chunk
// is optimized. With three threads, chunks begin and end inside rows.
// REQUIRES: openmp
// RUN: %compare %s -fopenmp --threads=3 \
// RUN:   --with=force --with='force verify'

#include "../Inputs/harness.h"

#include <omp.h>

KERNEL void product(int m, int n, const double *a, const double *b, double *c) {
  // OPTIMIZED: register-tiled
#pragma omp parallel for collapse(2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL void interior(long n, const float *a, float *b) {
  // OPTIMIZED
#pragma omp parallel for collapse(3)
  for (long i = 1; i < n - 1; i++)
    for (long j = n - 2; j > 0; j--)
      for (long k = 2; k < n; k += 2)
        b[(k * n + j) * n + i] =
            a[((i - 1) * n + j) * n + k] - a[((i + 1) * n + j + 1) * n + k];
}

// A store of an int may change the end of the chunk, for all that LLVM knows.
KERNEL void owners(int m, int n, int *owner) {
#pragma omp parallel num_threads(3)
  {
    int me = omp_get_thread_num();
    // OPTIMIZED
#pragma omp for collapse(2) schedule(static, 37)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        owner[j * m + i] += me;
  }
}

// The sums of two threads are joined alike in either order.
KERNEL void clauses(int m, int n, const double *a, double *b, double *out) {
  double sum = 0, last = -1;
  int i = -1, j = -1;
  // OPTIMIZED
#pragma omp parallel for collapse(2) reduction(+ : sum)                        \
    lastprivate(last, i, j) num_threads(2)
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++) {
      last = a[j * m + i] * 3;
      b[i * n + j] = last;
      sum += last;
    }
  out[0] = sum;
  if (m && n)
    out[1] = last, out[2] = i, out[3] = j;
}

KERNEL void stepping(int m, int n, const double *a, double *b, int *out) {
  int at = 1;
  // OPTIMIZED
#pragma omp parallel for collapse(2) linear(at : 2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      b[at] = a[j * m + i];
      at += 2;
    }
  *out = at;
}

KERNEL void fixed(const float (*a)[64], const float (*b)[64], float (*c)[64]) {
  // OPTIMIZED: register-tiled
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 50; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++)
        c[i][j] += a[i][k] * b[k][j];
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    for (int m = 1; m < 40; m = 3 * m + 1) {
      TRY(product(m, n, doubles(m * n), doubles(n * n), doubles(m * n)));
      TRY(owners(m, n, ints(m * n)));
      TRY(clauses(m, n, doubles(m * n), doubles(m * n), doubles(4)));
      TRY(stepping(m, n, doubles(m * n), doubles(2 * m * n), ints(1)));
    }
    TRY(interior(n, floats(n * n * n), floats(n * n * n)));
  }
  TRY(fixed((void *)floats(50 * 64), (void *)floats(64 * 64),
            (void *)floats(50 * 64)));
}
