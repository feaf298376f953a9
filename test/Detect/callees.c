// The sums of rows run ahead of a call through a pointer, if the guard finds
// that it points to a function of this file that only computes.
// REQUIRES: llvm-21
// RUN: %compare %s %native --with=force --with='force tile-sizes=4' \
// RUN:   | FileCheck %s

#include "../Inputs/harness.h"

#include <errno.h>
#include <math.h>

struct Layer {
  int inputs, outputs;
  double (*shape)(const struct Layer *, double);
  double *weights, *results;
};

static double clipped(const struct Layer *layer, double x) {
  (void)layer;
  return x > 1 ? 1 : x;
}

static double logarithm(const struct Layer *layer, double x) {
  return log(x - layer->inputs / 4.0);
}

// It sees what the nest has stored so far.
static double chained(const struct Layer *layer, double x) {
  if (isnan(x))
    abort();
  return x + layer->results[0] - layer->results[layer->outputs - 1];
}

// It changes what later rows read.
static double wearing(const struct Layer *layer, double x) {
  layer->weights[layer->outputs * (layer->inputs + 1) - 1] += x;
  return x;
}

// One pointer walks through each row's bias and weights, and is used afterwards.
KERNEL long apply(const struct Layer *layer, const double *in) {
  const double *weight = layer->weights;
  double *out = layer->results;
  // OPTIMIZED: distributed
  // FALLBACK: a check in the nest may fail
  for (int row = 0; row < layer->outputs; row++) {
    double sum = *weight++;
    for (int k = 0; k < layer->inputs; k++)
      sum += *weight++ * in[k];
    *out++ = layer->shape(layer, sum);
  }
  return weight - layer->weights;
}

// Here the calls would take all the time.
KERNEL void each(const struct Layer *layer, int n, double *cells) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: callees.c:[[@LINE+1]]:{{.*}} a function through a pointer
      cells[j * n + i] = layer->shape(layer, cells[j * n + i]);
}

DRIVER static void run(int n, int which) {
  double (*const shapes[])(const struct Layer *, double) = {clipped, logarithm,
                                                            chained, wearing};
  struct Layer layer = {n, n + 3, shapes[which], doubles((n + 1) * (n + 3)),
                        doubles(n + 3)};
  errno = 0;
  long used = apply(&layer, doubles(n));
  printf("%ld %d\n", used, errno);
  if (!which)
    each(&layer, n, doubles(n * n));
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    for (int which = 0; which < 4; which++)
      TRY(run(n, which));
  }
}
