// A 2-D filter whose borders are mirrored through two small tables of row and
// column numbers.
#include "../harness.h"

__attribute__((noinline)) void kernel(int h, int w, int radius,
                                      const int *row_of, const int *col_of,
                                      const float *taps, const float *src,
                                      float *dst) {
  int side = 2 * radius + 1;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float v = 0;
      for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
          v += taps[i * side + j] * src[row_of[y + i] * w + col_of[x + j]];
      dst[y * w + x] = v;
    }
}

int main(void) {
  int h = opaque(1200), w = opaque(1600), radius = opaque(3),
      side = 2 * radius + 1;
  int *row_of = alloc(4 * (h + side)), *col_of = alloc(4 * (w + side));
  for (int i = 0; i < h + 2 * radius; i++)
    row_of[i] = h - 1 - abs(h - 1 - abs(i - radius));
  for (int i = 0; i < w + 2 * radius; i++)
    col_of[i] = w - 1 - abs(w - 1 - abs(i - radius));
  float *taps = random_floats(side * side), *src = random_floats(h * w),
        *dst = alloc(4 * h * w);
  double t = now();
  for (int r = opaque(6); r > 0; r--)
    kernel(h, w, radius, row_of, col_of, taps, src, dst);
  t = now() - t;
  absorb(dst, 4 * h * w);
  free(row_of);
  free(col_of);
  free(taps);
  free(src);
  free(dst);
  report(t);
}
