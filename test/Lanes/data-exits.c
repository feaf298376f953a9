// Inner loops that end on data run until their last lane is done.
// RUN: %compare %s
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

#include <errno.h>

KERNEL void newton(int n, int limit, const double *a, double *root) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    double x = 1;
    for (int round = 0; round < limit; round++) {
      double step = (x * x * x - a[i]) / (3 * x * x);
      x -= step;
      if (fabs(step) < 1e-9)
        break;
    }
    root[i] = x;
  }
}

// The exit comes before the work, and its round is a result.
KERNEL void escape(int n, int limit, const float *re, const float *im,
                   int *count) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0;
    int round = 0;
    for (; round < limit && x * x + y * y < 4; round++) {
      float next = x * x - y * y + re[i];
      y = 2 * x * y + im[i];
      x = next;
    }
    count[i] = round;
  }
}

// No count bounds this loop. It would never end on the zeros of an idle lane.
KERNEL void grow(int n, const double *a, double *b) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    double x = fabs(a[i]) + 1e-3, sum = 0;
    do {
      sum += 1 / x;
      x = x * 1.125 + fabs(a[i]) * x;
    } while (x < 1e4);
    b[i] = sum;
  }
}

// Only some cells enter the loop, and the others would never leave it.
KERNEL void some(int n, const double *a, double *b) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++)
    if (a[i] > 0) {
      double x = a[i], sum = 0;
      do {
        sum += 1 / x;
        x *= 1.5;
      } while (x < 100);
      b[i] = sum;
    }
}

// A lane that is done neither divides by zero nor sets errno.
KERNEL void careful(int n, int limit, const int *a, const double *b,
                    double *c) {
  for (int i = 0; i < n; i++) {
    double x = b[i];
    int d = a[i];
    for (int round = 0; round < limit; round++) {
      if (d == 0 || !(x > 0.3))
        break;
      x = sqrt(x) - 0.4 + 1 / d;
      d--;
    }
    c[i] = x;
  }
}

// The rows end where the last lane's search does, not at the limit.
KERNEL void search(int n, int limit, const double *key, const double *table,
                   int *found) {
  for (int i = 0; i < n; i++) {
    int k = 0;
    while (k < limit && table[k] * table[k] < key[i])
      k++;
    found[i] = k;
  }
}

// Each round leaves a trace, and those after the exit must not.
KERNEL void trace(int n, int limit, const double *a, double *path) {
  for (int i = 0; i < n; i++) {
    double x = a[i];
    for (int round = 0; round < limit; round++) {
      path[round * n + i] = x;
      x = x * x / 1.1 + 0.3;
      if (x > 2)
        break;
    }
  }
}

DRIVER static double *endingInInfinity(int count) {
  double *table = doubleCells(count);
  table[count - 1] = INFINITY;
  return table;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    for (int limit = 0; limit < 50; limit = 3 * limit + 1) {
      TRY_CELLS(newton(n, limit, doubleCells(n), doubleCells(n)));
      TRY_CELLS(escape(n, limit, floatCells(n), floatCells(n), below(9, n)));
      errno = 0;
      TRY_CELLS(careful(n, limit, below(5, n), doubleCells(n), doubleCells(n)));
      printf("errno %d\n", errno);
      TRY_CELLS(trace(n, limit, doubleCells(n), doubleCells(n * limit)));
    }
    TRY_CELLS(grow(n, doubleCells(n), doubleCells(n)));
    TRY_CELLS(some(n, doubleCells(n), doubleCells(n)));
    TRY_CELLS(
        search(n, 100000, doubleCells(n), endingInInfinity(5), below(9, n)));
  }
}
