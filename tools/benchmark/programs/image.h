// Times a filter of one image of 1536 x 2560 floats.

#ifndef POLYLOOM_BENCHMARK_IMAGE_H
#define POLYLOOM_BENCHMARK_IMAGE_H

#include "harness.h"

enum { Height = 1536, Width = 2560 };

__attribute__((noinline)) void kernel(int h, int w, const float *in,
                                      float *out);

int main(void) { // NOLINT(misc-definitions-in-headers)
  int h = opaque(Height), w = opaque(Width);
  size_t cells = (size_t)h * w;
  float *in = random_floats(cells), *out = (float *)alloc(cells * sizeof *out);
  double t = now();
  for (int r = opaque(20); r > 0; r--)
    kernel(h, w, in, out);
  t = now() - t;
  absorb(out, cells * sizeof *out);
  free(in), free(out);
  report(t);
}

#endif
