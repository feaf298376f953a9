// Separable uint8 tent blur on an image struct with a row stride and min/max
// edge clamps.
#include "../harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef struct {
  uint8_t *data;
  int width, height, stride;
} Image;

__attribute__((noinline)) void kernel(const Image *src, Image *tmp, Image *dst,
                                      const int *taps, int radius) {
  for (int y = 0; y < src->height; y++)
    for (int x = 0; x < src->width; x++) {
      int s = 128;
      for (int k = -radius; k <= radius; k++)
        s += taps[k + radius] *
             src->data[y * src->stride + MIN(MAX(x + k, 0), src->width - 1)];
      tmp->data[y * tmp->stride + x] = (uint8_t)(s >> 8);
    }
  for (int y = 0; y < src->height; y++)
    for (int x = 0; x < src->width; x++) {
      int s = 128;
      for (int k = -radius; k <= radius; k++)
        s += taps[k + radius] *
             tmp->data[MIN(MAX(y + k, 0), src->height - 1) * tmp->stride + x];
      dst->data[y * dst->stride + x] = (uint8_t)(s >> 8);
    }
}

int main(void) {
  int w = opaque(4000), h = opaque(3000), stride = opaque(4032),
      radius = opaque(7), taps[15];
  size_t bytes = (size_t)stride * h;
  Image src = {alloc(bytes), w, h, stride}, tmp = {alloc(bytes), w, h, stride},
        dst = {alloc(bytes), w, h, stride};
  for (int k = 0; k < 15; k++)
    taps[k] = 4 * (8 - abs(k - 7));
  for (size_t i = 0; i < bytes; i++)
    src.data[i] = (uint8_t)(next() >> 16);
  double t = now();
  kernel(&src, &tmp, &dst, taps, radius);
  t = now() - t;
  absorb(dst.data, bytes);
  free(src.data);
  free(tmp.data);
  free(dst.data);
  report(t);
}
