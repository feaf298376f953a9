// Where data say which thread a cell belongs to, verification must not undo a
// store: it would take back another thread's.
// REQUIRES: openmp
// RUN: %compare %s -fopenmp --threads=3 --with='force verify'

#include "../Inputs/harness.h"

KERNEL void owned(int parts, int n, const double *owner, double *c) {
  // FALLBACK: cannot be undone
#pragma omp parallel for
  for (int part = 0; part < parts; part++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((int)owner[i * n + j] == part)
          c[j * n + i] += owner[i * n + j];
}

DRIVER int main(void) {
  enum { Parts = 6, N = 200 };
  double *owner = doubles(N * N), *c = doubles(N * N);
  for (int i = 0; i < N * N; i++)
    owner[i] = i % Parts + 0.5;
  for (int round = 0; round < 50; round++)
    owned(Parts, N, owner, c);
  show("c", c, sizeof(double) * N * N);
}
