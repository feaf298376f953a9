// Exponential blur along rows, then columns, with a carried scalar and a pitch.
#include "../harness.h"

struct image {
  float *pixels;
  size_t width, height, pitch;
};

__attribute__((noinline)) void kernel(struct image *im, float alpha) {
  for (size_t y = 0; y < im->height; y++) {
    float *row = im->pixels + y * im->pitch;
    float z = row[0];
    for (size_t x = 1; x < im->width; x++)
      row[x] = z += alpha * (row[x] - z);
    for (size_t x = im->width - 1; x-- > 0;)
      row[x] = z += alpha * (row[x] - z);
  }
  for (size_t x = 0; x < im->width; x++) {
    float *column = im->pixels + x;
    float z = column[0];
    for (size_t y = 1; y < im->height; y++)
      column[y * im->pitch] = z += alpha * (column[y * im->pitch] - z);
    for (size_t y = im->height - 1; y-- > 0;)
      column[y * im->pitch] = z += alpha * (column[y * im->pitch] - z);
  }
}

int main(void) {
  size_t w = opaque(3000), h = opaque(2000), pitch = opaque(3008);
  int passes = opaque(5);
  struct image im = {random_floats(pitch * h), w, h, pitch};
  double t = now();
  for (int p = 0; p < passes; p++)
    kernel(&im, 0.3f);
  t = now() - t;
  absorb(im.pixels, pitch * h * sizeof(float));
  free(im.pixels);
  report(t);
}
