// Bilinear 4x upsampling of planar images, with division and modulo by 4.
#include "../harness.h"

__attribute__((noinline)) void kernel(int planes, int h, int w, const float *in,
                                      float *out) {
  int oh = 4 * (h - 1), ow = 4 * (w - 1);
  for (int p = 0; p < planes; p++)
    for (int y = 0; y < oh; y++)
      for (int x = 0; x < ow; x++) {
        const float *cell = &in[(p * h + y / 4) * w + x / 4];
        float fy = (y % 4) * 0.25f, fx = (x % 4) * 0.25f;
        float top = cell[0] * (1 - fx) + cell[1] * fx;
        float bottom = cell[w] * (1 - fx) + cell[w + 1] * fx;
        out[(p * oh + y) * ow + x] = top * (1 - fy) + bottom * fy;
      }
}

int main(void) {
  size_t planes = opaque(3), h = opaque(271), w = opaque(481),
         size = planes * 16 * (h - 1) * (w - 1);
  int frames = opaque(48);
  float *in = random_floats(planes * h * w), *out = alloc(size * sizeof *out);
  double t = now();
  for (int f = 0; f < frames; f++)
    kernel(planes, h, w, in, out);
  t = now() - t;
  absorb(out, size * sizeof *out);
  free(in);
  free(out);
  report(t);
}
