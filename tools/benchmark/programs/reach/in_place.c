// A running blend down the columns of an image, through a routine with separate
// source and destination that is called in place.
#include "../harness.h"

__attribute__((noinline)) void kernel(int w, int h, float keep,
                                      const float *src, float *dst) {
  for (int x = 0; x < w; x++) {
    float level = 0;
    for (int y = 0; y < h; y++)
      dst[y * w + x] = level = keep * level + (1 - keep) * src[y * w + x];
  }
}

int main(void) {
  int w = opaque(1900), h = opaque(1000);
  float *image = alloc(4 * w * h);
  for (int i = 0; i < w * h; i++)
    image[i] = unit();
  double t = now();
  for (int r = opaque(160); r > 0; r--)
    kernel(w, h, 0.1f, image, image);
  t = now() - t;
  absorb(image, 4 * w * h);
  free(image);
  report(t);
}
