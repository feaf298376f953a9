// An unsharp mask: a Gaussian of seven taps down and across, and then the ratio
// by which it sharpens each pixel.
#include "../image.h"

static const float Tap[4] = {0.266f, 0.213f, 0.109f, 0.036f};

void kernel(int h, int w, const float *in, float *out) {
  size_t bytes = (size_t)h * w * sizeof(float);
  float *down = malloc(bytes), *blurred = malloc(bytes), *ratio = malloc(bytes);
  for (int y = 3; y < h - 3; y++)
    for (int x = 0; x < w; x++) {
      float sum = Tap[0] * in[y * w + x];
      for (int k = 1; k < 4; k++)
        sum += Tap[k] * (in[(y - k) * w + x] + in[(y + k) * w + x]);
      down[y * w + x] = sum;
    }
  for (int y = 3; y < h - 3; y++)
    for (int x = 3; x < w - 3; x++) {
      float sum = Tap[0] * down[y * w + x];
      for (int k = 1; k < 4; k++)
        sum += Tap[k] * (down[y * w + x - k] + down[y * w + x + k]);
      blurred[y * w + x] = sum;
    }
  for (int y = 3; y < h - 3; y++)
    for (int x = 3; x < w - 3; x++)
      ratio[y * w + x] =
          (2 * in[y * w + x] - blurred[y * w + x]) / (in[y * w + x] + 1);
  for (int y = 3; y < h - 3; y++)
    for (int x = 3; x < w - 3; x++)
      out[y * w + x] = ratio[y * w + x] * in[y * w + x];
  free(down), free(blurred), free(ratio);
}
