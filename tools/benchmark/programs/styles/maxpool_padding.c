// NHWC max pooling at stride 2, skipping the taps that fall in the padding.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int batch, int h, int w, int channels,
                                      int window, int pad, const float *in,
                                      float *out) {
  int oh = (h + 2 * pad - window) / 2 + 1, ow = (w + 2 * pad - window) / 2 + 1;
  for (int n = 0; n < batch; n++)
    for (int c = 0; c < channels; c++)
      for (int y = 0; y < oh; y++)
        for (int x = 0; x < ow; x++) {
          float best = -INFINITY;
          for (int ky = 0; ky < window; ky++)
            for (int kx = 0; kx < window; kx++) {
              int iy = 2 * y + ky - pad, ix = 2 * x + kx - pad;
              if (iy < 0 || iy >= h || ix < 0 || ix >= w)
                continue;
              float v = in[((n * h + iy) * w + ix) * channels + c];
              if (v > best)
                best = v;
            }
          out[((n * oh + y) * ow + x) * channels + c] = best;
        }
}

int main(void) {
  size_t batch = opaque(16), h = 2 * opaque(56), w = 2 * opaque(56),
         channels = opaque(64), size = batch * h * w * channels;
  int reps = opaque(4);
  float *in = random_floats(size), *out = alloc(size / 4 * sizeof *out);
  double t = now();
  for (int r = 0; r < reps; r++)
    kernel(batch, h, w, channels, opaque(3), opaque(1), in, out);
  t = now() - t;
  absorb(out, size / 4 * sizeof *out);
  free(in);
  free(out);
  report(t);
}
