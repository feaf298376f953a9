// Harris corner response as three full-image stages: Sobel gradients, products,
// 3x3 window.
#include "../harness.h"

#include <vector>

struct Plane {
  int w, h;
  std::vector<float> px;
  Plane(int w, int h) : w(w), h(h), px(size_t(w) * h) {}
  float &operator()(int y, int x) { return px[y * w + x]; }
  float operator()(int y, int x) const { return px[y * w + x]; }
};
struct Scratch {
  Plane gx, gy, xx, xy, yy;
  Scratch(int w, int h) : gx(w, h), gy(w, h), xx(w, h), xy(w, h), yy(w, h) {}
};

__attribute__((noinline)) void kernel(const Plane &in, Scratch &s, Plane &out) {
  for (int y = 1; y < in.h - 1; ++y)
    for (int x = 1; x < in.w - 1; ++x) {
      s.gx(y, x) = in(y - 1, x + 1) + 2 * in(y, x + 1) + in(y + 1, x + 1) -
                   in(y - 1, x - 1) - 2 * in(y, x - 1) - in(y + 1, x - 1);
      s.gy(y, x) = in(y + 1, x - 1) + 2 * in(y + 1, x) + in(y + 1, x + 1) -
                   in(y - 1, x - 1) - 2 * in(y - 1, x) - in(y - 1, x + 1);
    }
  for (int y = 1; y < in.h - 1; ++y)
    for (int x = 1; x < in.w - 1; ++x) {
      s.xx(y, x) = s.gx(y, x) * s.gx(y, x);
      s.xy(y, x) = s.gx(y, x) * s.gy(y, x);
      s.yy(y, x) = s.gy(y, x) * s.gy(y, x);
    }
  for (int y = 2; y < in.h - 2; ++y)
    for (int x = 2; x < in.w - 2; ++x) {
      float a = 0, b = 0, c = 0;
      for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
          a += s.xx(y + dy, x + dx);
          b += s.xy(y + dy, x + dx);
          c += s.yy(y + dy, x + dx);
        }
      out(y, x) = a * c - b * b - 0.04f * (a + c) * (a + c);
    }
}

int main() {
  int w = opaque(3000), h = opaque(2000), frames = opaque(20);
  Plane in(w, h), out(w, h);
  Scratch s(w, h);
  for (auto &x : in.px)
    x = unit();
  double t = now();
  for (int f = 0; f < frames; ++f)
    kernel(in, s, out);
  t = now() - t;
  absorb(out.px);
  report(t);
}
