// Accumulators, temporaries, carried values and live-outs.
// RUN: %compare %s --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

KERNEL void accumulator(int n, const double *a, double *out) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[j * n + i];
    out[i] = sum;
  }
}

KERNEL void temporary(int n, double *a, double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double old = a[j * n + i];
      a[j * n + i] = b[i * n + j];
      b[i * n + j] = old * old;
    }
}

KERNEL void argmin(int n, const double *a, int *out) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    double best = 2;
    int where = -1;
    for (int j = 0; j < n; j++)
      if (a[j * n + i] < best) {
        best = a[j * n + i];
        where = j;
      }
    out[i] = where;
  }
}

KERNEL void carried(int n, double *a) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    double previous = 0;
    for (int j = 0; j < n; j++) {
      double here = a[j * n + i];
      a[j * n + i] = here - previous;
      previous = here;
    }
  }
}

KERNEL double live_out(int n, double *a, double *most) {
  double sum = 0, largest = -1;
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[j * n + i] *= 3;
      sum += a[j * n + i];
      largest = a[j * n + i] > largest ? a[j * n + i] : largest;
    }
  *most = largest;
  return sum;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(accumulator(n, doubles(n * n), doubles(n)));
    TRY(temporary(n, doubles(n * n), doubles(n * n)));
    TRY(argmin(n, doubles(n * n), ints(n)));
    TRY(carried(n, doubles(n * n)));
    TRY(printf("%a\n", live_out(n, doubles(n * n), doubles(1))));
  }
}
