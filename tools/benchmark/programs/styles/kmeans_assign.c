// K-means assignment: argmin over centres, on structs of pointer and sizes.
#include "../harness.h"

#include <float.h>

typedef struct {
  float *values;
  int count, dims;
} Points;

__attribute__((noinline)) double kernel(const Points *points,
                                        const Points *centres, int *labels) {
  double inertia = 0;
  for (int i = 0; i < points->count; i++) {
    float best = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < centres->count; c++) {
      float dist = 0;
      for (int d = 0; d < points->dims; d++) {
        float diff = points->values[i * points->dims + d] -
                     centres->values[c * centres->dims + d];
        dist += diff * diff;
      }
      if (dist < best) {
        best = dist;
        nearest = c;
      }
    }
    labels[i] = nearest;
    inertia += best;
  }
  return inertia;
}

int main(void) {
  size_t n = opaque(50000), k = opaque(128), dims = opaque(48);
  Points points = {random_floats(n * dims), n, dims},
         centres = {random_floats(k * dims), k, dims};
  int *labels = alloc(n * sizeof *labels);
  double t = now();
  double inertia = kernel(&points, &centres, labels);
  t = now() - t;
  absorb(labels, n * sizeof *labels);
  absorb(&inertia, sizeof inertia);
  free(points.values);
  free(centres.values);
  free(labels);
  report(t);
}
