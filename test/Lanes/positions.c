// A position that each iteration moves on is computed ahead, and the windows
// that start there go into lanes.
// RUN: %compare %s
// RUN: %if x86_64 %{ %cc -O3 -march=x86-64-v3 -Rpass=polyloom -c %s -o %t.o 2>&1 | FileCheck %s %}
// CHECK: in 'resample': {{.*}}vectorized
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

KERNEL void resample(int n, int taps, int up, int down, const float *bank,
                     const float *in, float *out) {
  int at = 0, phase = 0;
  // OPTIMIZED: register-tiled
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += bank[phase * taps + k] * in[at + k];
    out[i] = sum;
    for (phase += down; phase >= up; phase -= up)
      at++;
  }
}

KERNEL void stretch(int n, int taps, double step, const double *weight,
                    const double *in, double *out) {
  double time = 0;
  // OPTIMIZED: register-tiled
  for (int i = 0; i < n; i++, time += step) {
    int at = (int)time;
    double sum = 0;
    for (int k = 0; k < taps; k++)
      sum += weight[k] * in[at + k];
    out[i] = sum;
  }
}

KERNEL void listed(int n, int taps, const int *start, const double *in,
                   double *out) {
  // OPTIMIZED: register-tiled
  // FALLBACK: overlap
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < taps; k++)
      sum = sum / 2 + in[start[i] + k];
    out[i] = sum;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    int last = n ? n - 1 : 0;
    for (int taps = 0; taps < 45; taps = 3 * taps + 1) {
      TRY_CELLS(resample(n, taps, 3, 7, floatCells(3 * taps),
                         floatCells(last * 7 / 3 + taps), floatCells(n)));
      TRY_CELLS(resample(n, taps, 7, 2, floatCells(7 * taps),
                         floatCells(last * 2 / 7 + taps), floatCells(n)));
      TRY_CELLS(stretch(n, taps, 1.375, doubleCells(taps),
                        doubleCells((int)(last * 1.375) + taps),
                        doubleCells(n)));
      TRY_CELLS(
          listed(n, taps, below(4, n), doubleCells(3 + taps), doubleCells(n)));
      double *both = doubleCells(n + 3 + taps);
      listed(n, taps, below(4, n), both, both + 1);
      finishCells("in place");
    }
  }
}
