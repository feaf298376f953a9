// A recursive blur as image libraries write it: one routine filters a line with
// any step, forwards and backwards, and is called for each row and then for
// each column.
#include "../harness.h"

// Each order is a branch of its own, which makes the routine too large for the
// inliner.
static void filter_line(float *p, int n, long step, const float *c, int order) {
  for (int back = 0; back < 2; back++) {
    float y1 = *p, y2 = y1, y3 = y1, y4 = y1;
    if (order == 1)
      for (int i = 0; i < n; i++)
        p[i * step] = y1 = c[0] * p[i * step] + c[1] * y1;
    else if (order == 2)
      for (int i = 0; i < n; i++) {
        float y = c[0] * p[i * step] + c[1] * y1 + c[2] * y2;
        p[i * step] = y, y2 = y1, y1 = y;
      }
    else if (order == 3)
      for (int i = 0; i < n; i++) {
        float y = c[0] * p[i * step] + c[1] * y1 + c[2] * y2 + c[3] * y3;
        p[i * step] = y, y3 = y2, y2 = y1, y1 = y;
      }
    else
      for (int i = 0; i < n; i++) {
        float y =
            c[0] * p[i * step] + c[1] * y1 + c[2] * y2 + c[3] * y3 + c[4] * y4;
        p[i * step] = y, y4 = y3, y3 = y2, y2 = y1, y1 = y;
      }
    p += (n - 1) * step;
    step = -step;
  }
}

__attribute__((noinline)) void kernel(int w, int h, const float *c, int order,
                                      float *image) {
  for (int y = 0; y < h; y++)
    filter_line(image + (long)y * w, w, 1, c, order);
  for (int x = 0; x < w; x++)
    filter_line(image + x, h, w, c, order);
}

int main(void) {
  int w = opaque(1600), h = opaque(1200), order = opaque(3);
  float *image = random_floats(w * h), *c = alloc(20);
  c[0] = 0.2f, c[1] = 1.3f, c[2] = -0.6f, c[3] = 0.1f;
  double t = now();
  for (int r = opaque(16); r > 0; r--)
    kernel(w, h, c, order, image);
  t = now() - t;
  absorb(image, 4 * w * h);
  free(image);
  free(c);
  report(t);
}
