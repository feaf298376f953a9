// Harris corners: gradients, their products, sums over 3 x 3 and the response,
// each an image that starts as zeros.
#include "../image.h"

static void window(int h, int w, const float *from, float *to) {
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      float sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          sum += from[(y + dy) * w + x + dx];
      to[y * w + x] = sum;
    }
}

static void product(int h, int w, const float *a, const float *b, float *to) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      to[y * w + x] = a[y * w + x] * b[y * w + x];
}

void kernel(int h, int w, const float *in, float *out) {
  size_t n = (size_t)h * w;
  float *gx = calloc(n, 4), *gy = calloc(n, 4);
  float *xx = calloc(n, 4), *yy = calloc(n, 4), *xy = calloc(n, 4);
  float *sxx = calloc(n, 4), *syy = calloc(n, 4), *sxy = calloc(n, 4);
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      const float *p = &in[y * w + x];
      gx[y * w + x] =
          (p[1 - w] - p[-1 - w] + 2 * (p[1] - p[-1]) + p[w + 1] - p[w - 1]) *
          (1.0f / 12);
      gy[y * w + x] =
          (p[w - 1] - p[-1 - w] + 2 * (p[w] - p[-w]) + p[w + 1] - p[1 - w]) *
          (1.0f / 12);
    }
  product(h, w, gx, gx, xx);
  product(h, w, gy, gy, yy);
  product(h, w, gx, gy, xy);
  window(h, w, xx, sxx);
  window(h, w, yy, syy);
  window(h, w, xy, sxy);
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      int at = y * w + x;
      float trace = sxx[at] + syy[at];
      out[at] = sxx[at] * syy[at] - sxy[at] * sxy[at] - 0.04f * trace * trace;
    }
  free(gx), free(gy), free(xx), free(yy), free(xy), free(sxx), free(syy),
      free(sxy);
}
