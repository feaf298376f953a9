// Stages on the heap or the stack are inlined, or computed for each tile.
// RUN: %compare %s
// RUN: %compare %s %native --with=force --with='force verify'
// RUN: %if openmp %{ %compare %s -fopenmp --with='force parallel' --threads=1,3 | FileCheck %s %}
// CHECK: in smooth: {{.*}}; on threads

#include "../Inputs/harness.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define FOR_INSIDE(border)                                                     \
  for (int y = (border); y < h - (border); y++)                                \
    for (int x = (border); x < w - (border); x++)
#define AT(image, dy, dx) image[(y + (dy)) * w + x + (dx)]
#define CROSS(image)                                                           \
  ((AT(image, -1, 0) + AT(image, 1, 0)) /                                      \
   (AT(image, 0, -1) + AT(image, 0, 1) + 1))

KERNEL void cheap(int h, int w, const float *in, float *out) {
  // OPTIMIZED: inlined
  float *twice = malloc(sizeof(float) * h * w);
  if (!twice)
    abort();
  FOR_INSIDE(0) AT(twice, 0, 0) = 3 * AT(in, 0, 0);
  FOR_INSIDE(1) AT(out, 0, 0) = AT(twice, -1, 0) - AT(twice, 1, 1);
  free(twice);
}

// The borders that nothing writes are zeros.
KERNEL void smooth(int h, int w, const float *in, float *out) {
  // OPTIMIZED: overlapped
  // FALLBACK: overlap
  float *first = calloc((size_t)h * w, 4), *second = calloc((size_t)h * w, 4);
  FOR_INSIDE(1) AT(first, 0, 0) = CROSS(in);
  FOR_INSIDE(1) AT(second, 0, 0) = CROSS(first);
  FOR_INSIDE(1) AT(out, 0, 0) = CROSS(second);
  free(first);
  free(second);
}

static int clamp(int v, int end) { return v < 0 ? 0 : v >= end ? end - 1 : v; }

KERNEL void clamped(int h, int w, const float *in, float *out) {
  float edges[h * w + 1];
  // OPTIMIZED: overlapped
  FOR_INSIDE(0) AT(edges, 0, 0) = sqrtf(AT(in, 0, 0) - 0.001f) / 3;
  FOR_INSIDE(0)
  AT(out, 0, 0) = edges[clamp(y - 1, h) * w + x] +
                  edges[y * w + clamp(x + 2, w)] +
                  edges[clamp(y + 1, h) * w + x];
}

// Each stage is made late and given up early.
KERNEL void inTurn(int h, int w, const float *in, float *out) {
  // OPTIMIZED: inlined
  float *first = calloc((size_t)h * w, 4);
  FOR_INSIDE(1) AT(first, 0, 0) = CROSS(in);
  float *second = calloc((size_t)h * w, 4);
  FOR_INSIDE(1) AT(second, 0, 0) = AT(first, 0, 0) / 3;
  free(first);
  float *third = calloc((size_t)h * w, 4);
  FOR_INSIDE(1) AT(third, 0, 0) = AT(second, 0, 1) + 1;
  free(second);
  FOR_INSIDE(1) AT(out, 0, 0) = AT(third, 1, 0);
  free(third);
}

// The store shares a block with the clearing, which the model leaves out.
KERNEL void counted(int h, int w, const float *in, float *out, float *calls) {
  // OPTIMIZED
  for (int row = 0; row < h; row++) {
    float *sum = calloc(w + 1, 4);
    *calls += 1;
    FOR_INSIDE(0) sum[x] += AT(in, 0, 0) * *calls;
    for (int x = 0; x < w; x++)
      out[row * w + x] = sum[x] - sum[x + 1];
    free(sum);
  }
}

// The caller gets the stage.
KERNEL float *returned(int h, int w, const float *in, float *out) {
  float *stage = calloc((size_t)h * w + 1, 4);
  FOR_INSIDE(0) AT(stage, 0, 0) = 3 * AT(in, 0, 0);
  FOR_INSIDE(1) AT(out, 0, 0) = CROSS(stage);
  return stage;
}

// One cell is read when all is done.
KERNEL float peeked(int h, int w, int at, const float *in, float *out) {
  float *stage = calloc((size_t)h * w + 1, 4);
  FOR_INSIDE(0) AT(stage, 0, 0) = 3 * AT(in, 0, 0);
  FOR_INSIDE(1) AT(out, 0, 0) = CROSS(stage);
  float cell = stage[at];
  free(stage);
  return cell;
}

// The result replaces what the stage was made from.
KERNEL void inPlace(int h, int w, float *image) {
  float *copy = malloc(sizeof(float) * h * w);
  FOR_INSIDE(0) AT(copy, 0, 0) = 3 * AT(image, 0, 0);
  FOR_INSIDE(1) AT(image, 0, 0) = CROSS(copy);
  free(copy);
}

// The caller's array between the stages keeps its contents.
KERNEL void shown(int h, int w, const float *in, float *middle, float *out) {
  // OPTIMIZED: overlapped
  float *first = calloc((size_t)h * w, 4);
  FOR_INSIDE(1) AT(first, 0, 0) = CROSS(in);
  FOR_INSIDE(1) AT(middle, 0, 0) = CROSS(first);
  FOR_INSIDE(2) AT(out, 0, 0) = CROSS(middle);
  free(first);
}

KERNEL void steps(int count, int h, int w, float *a, float *b) {
  float *flux = malloc(sizeof(float) * h * w);
  // OPTIMIZED: overlapped
  for (int t = 0; t < count; t++) {
    FOR_INSIDE(1) AT(flux, 0, 0) = CROSS(a);
    FOR_INSIDE(2) AT(b, 0, 0) = CROSS(flux);
    FOR_INSIDE(2) AT(a, 0, 0) += AT(b, 0, 0) / 8;
  }
  free(flux);
}

// A product has better tiles of its own.
KERNEL void layer(int h, const float *a, const float *b, float *out) {
  int w = h;
  float *sum = calloc((size_t)h * w, 4);
  // OPTIMIZED: packed
  for (int y = 0; y < h; y++)
    for (int k = 0; k < h; k++)
      for (int x = 0; x < w; x++)
        AT(sum, 0, 0) += a[y * w + k] * b[k * w + x];
  FOR_INSIDE(1) AT(out, 0, 0) = CROSS(sum);
  free(sum);
}

DRIVER static void tryAll(int h, int w) {
  int n = h * w;
  TRY(cheap(h, w, floats(n), floats(n)));
  TRY(smooth(h, w, floats(n), floats(n)));
  float *both = floats(n);
  TRY(smooth(h, w, both, both));
  errno = 0;
  TRY(clamped(h, w, floats(n), floats(n)));
  printf("errno %d\n", errno);
  float *stage = returned(h, w, floats(n), floats(n));
  show("stage", stage, n * sizeof *stage);
  free(stage);
  TRY(printf("%a\n", peeked(h, w, n / 2, floats(n), floats(n))));
  TRY(inTurn(h, w, floats(n), floats(n)));
  TRY(counted(h, w, floats(n), floats(n), floats(1)));
  TRY(inPlace(h, w, floats(n)));
  TRY(shown(h, w, floats(n), floats(n), floats(n)));
  TRY(steps(3, h, w, floats(n), floats(n)));
}

DRIVER int main(void) {
  FOR_SIZES(h)
    FOR_SIZES(w)
      tryAll(h, w);
  FOR_SIZES(n)
    TRY(layer(n, floats(n * n), floats(n * n), floats(n * n)));
  // Several tiles along each side.
  tryAll(67, 4099);
}
