// A pipeline of 40 images, of which every fifth reads the neighbours of a
// pixel.
#include "../image.h"

#define STAGE(to, value)                                                       \
  float *to = calloc((size_t)h * w, sizeof(float));                            \
  for (int y = 1; y < h - 1; y++)                                              \
    for (int x = 1; x < w - 1; x++)                                            \
      to[y * w + x] = value;
#define BLEND(to, from)                                                        \
  STAGE(to, from[y * w + x] * 0.7f + in[y * w + x]) free(from);
#define FIVE(to, from)                                                         \
  STAGE(to##0, (from[(y - 1) * w + x] + from[(y + 1) * w + x] +                \
                from[y * w + x - 1] + from[y * w + x + 1]) *                   \
                   0.25f)                                                      \
  BLEND(to##1, to##0) BLEND(to##2, to##1) BLEND(to##3, to##2) BLEND(to, to##3)

void kernel(int h, int w, const float *in, float *out) {
  h /= 4;
  FIVE(a, in);
  FIVE(b, a);
  FIVE(c, b);
  FIVE(d, c);
  FIVE(e, d);
  FIVE(f, e);
  FIVE(g, f);
  FIVE(last, g);
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] = last[y * w + x];
  free(a), free(b), free(c), free(d), free(e), free(f), free(g), free(last);
}
