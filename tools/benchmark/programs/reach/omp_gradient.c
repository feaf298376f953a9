// FLAGS: -fopenmp
// The gradient of a linear layer's weights and offsets, with the author's own
// OpenMP pragma. Build with -fopenmp; run with OMP_NUM_THREADS=1.
#include "../harness.h"

__attribute__((noinline)) void kernel(int clips, int steps, int width, int outs,
                                      const float *x, const float *dy,
                                      float *dw, float *doffset) {
#pragma omp parallel for
  for (int o = 0; o < outs; o++)
    for (int c = 0; c < clips; c++)
      for (int s = 0; s < steps; s++) {
        float g = dy[c * steps * outs + s * outs + o];
        if (doffset)
          doffset[o] += g;
        for (int k = 0; k < width; k++)
          dw[o * width + k] += x[c * steps * width + s * width + k] * g;
      }
}

int main(void) {
  int clips = opaque(4), steps = opaque(64), width = opaque(768),
      outs = opaque(2304);
  float *x = random_floats(clips * steps * width),
        *dy = random_floats(clips * steps * outs);
  float *dw = alloc(4 * outs * width), *doffset = alloc(4 * outs);
  double t = now();
  for (int r = opaque(12); r > 0; r--)
    kernel(clips, steps, width, outs, x, dy, dw, doffset);
  t = now() - t;
  absorb(dw, 4 * outs * width);
  absorb(doffset, 4 * outs);
  free(x);
  free(dy);
  free(dw);
  free(doffset);
  report(t);
}
