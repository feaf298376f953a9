// Reductions and extrema run in all threads; an ordered sum ends on the host.
// RUN: %on-gpu %s %native --with='target=gpu force'
// RUN: %assemble %t.0
// RUN: %t.plain > %t.expected
// RUN: env STAND_IN_GRID=2 POLYLOOM_GPU_REQUIRED=1 %t.1 | diff %t.expected -
#include "../Inputs/harness.h"

#include <math.h>

#define EACH                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)

KERNEL long integers(int n, const int (*a)[n], int *restrict least) {
  long sum = 7;
  unsigned mixed = 0;
  // GPU: reduced
  EACH {
    sum -= (long)a[i][j] * j;
    mixed ^= a[j][i] * 2654435761U;
    *least = a[i][j] < *least ? a[i][j] : *least;
  }
  return sum + mixed;
}

// The cell may not be written unless the condition ever holds.
KERNEL void counted(int n, int *restrict count, const unsigned char *a,
                    int limit) {
  // GPU: reduced
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      *count += a[i];
}

// Its terms are whole numbers, so any order gives the same.
KERNEL double loose(int n, const int *a) {
#pragma clang fp reassociate(on)
  double sum = 0.5;
  // GPU: reduced
  for (int i = 0; i < n; i++)
    sum += (double)a[i] * a[i];
  return sum;
}

// Of two zeros, one keeps the first and the other the last. NaNs never win.
KERNEL void zeros(int n, float (*a)[n], float *out) {
  float most = out[0], least = out[1];
  // GPU: reduced
  EACH {
    if (a[j][i] > most)
      most = a[j][i];
    if (-a[j][i] <= least)
      least = -a[j][i];
  }
  out[0] = most;
  out[1] = least;
}

KERNEL void stored(int n, double *restrict most, const double (*a)[n]) {
  // GPU: reduced
  EACH most[0] = a[i][j] > most[0] ? a[i][j] : most[0];
}

// Each step has a cell of its own, and its stencil is in the same kernel.
KERNEL void residuals(int steps, int n, double (*restrict a)[n],
                      double *restrict change) {
  // GPU: reduced
  for (int t = 0; t < steps; t++) {
    double most = 0;
    EACH {
      double next = a[i][j] * a[i][j] + 0.1;
      most = fmax(most, fabs(next - a[i][j]));
      a[i][j] = next;
    }
    change[t] = most;
  }
}

KERNEL double ordered(int n, const double (*a)[n], double (*restrict out)[n]) {
  double sum = 0;
  // GPU: offloaded
  EACH {
    out[i][j] = a[i][j] * 3;
    sum += sqrt(a[i][j] * a[j][i] + 1) / a[i][j];
  }
  return sum;
}

// What the two arms read of a[i][j] is a temporary that only the device needs.
KERNEL double orderedLater(int n, double (*restrict a)[n],
                           double (*restrict b)[n]) {
  double last = 1;
  // GPU: offloaded
  for (int i = 0; i < n - 1; i++)
    for (int j = 2; j < n - 2; j++) {
      if (j % 2 == 0)
        last = a[i][j] / 2;
      else
        a[i + 1][j + 1] = (a[j][i + 1] - b[j + 2][i + 1]) / 4;
      b[i][j] = (b[i][j - 1] + a[i][j]) / 4;
    }
  return last;
}

// These choices are no minimum or maximum of the device's, where zeros meet.
KERNEL void clips(int n, float *restrict low, float *restrict high,
                  const float *a) {
  // GPU
  for (int i = 0; i < n; i++) {
    low[i] = a[i] < 0 ? a[i] : 0;
    high[i] = a[i] > -0.0f ? a[i] : -0.0f;
  }
}

DRIVER static float *withZeros(int count) {
  static const float Choices[] = {0.0f, -0.0f, NAN, -1.5f, -2.0f};
  float *cells = floats(count);
  for (int i = 0; i < count; i++)
    cells[i] = Choices[draw() % 5];
  return cells;
}

DRIVER int main(void) {
  static const int Constant = 3;
  for (int n = 1; n < 400; n = 6 * n + 3) {
    int all = n * n;
    TRY(printf("%ld\n", integers(n, (void *)ints(all), ints(1))));
    TRY(counted(all, ints(1), bytes(all), 100));
    TRY(counted(all, (int *)&Constant, bytes(all), 255));
    TRY(printf("%a\n", loose(all, ints(all))));
    for (int round = 0; round < (n < 100 ? 8 : 2); round++) {
      float ends[] = {-9, 9};
      TRY(zeros(n, (void *)withZeros(all), ends),
          show("ends", ends, sizeof ends));
    }
    TRY(clips(n, floats(n), floats(n), withZeros(n)));
    TRY(stored(n, doubles(1), (void *)doubles(all)));
    TRY(residuals(2, n, (void *)doubles(all), doubles(2)));
    TRY(printf("%a\n", ordered(n, (void *)doubles(all), (void *)doubles(all))));
    if (n < 100)
      TRY(printf("%a\n",
                 orderedLater(n, (void *)doubles(all), (void *)doubles(all))));
  }
}
