// Convolution of RGB structs with overloaded operators and clipped windows.
#include "../harness.h"

#include <algorithm>
#include <vector>

struct Rgb {
  float r = 0, g = 0, b = 0;
  Rgb operator*(float s) const { return {r * s, g * s, b * s}; }
  Rgb &operator+=(const Rgb &other) {
    r += other.r;
    g += other.g;
    b += other.b;
    return *this;
  }
};

__attribute__((noinline)) void kernel(const std::vector<Rgb> &in,
                                      std::vector<Rgb> &out, int w, int h,
                                      const std::vector<float> &mask,
                                      int radius) {
  const int side = 2 * radius + 1;
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      Rgb sum;
      float total = 0;
      for (int v = std::max(y - radius, 0); v <= std::min(y + radius, h - 1);
           ++v)
        for (int u = std::max(x - radius, 0); u <= std::min(x + radius, w - 1);
             ++u) {
          float weight = mask[(v - y + radius) * side + u - x + radius];
          sum += in[v * w + u] * weight;
          total += weight;
        }
      out[y * w + x] = sum * (1 / total);
    }
}

int main() {
  int w = opaque(1920), h = opaque(1080), radius = opaque(5);
  size_t side = 2 * radius + 1;
  std::vector<Rgb> in(size_t(w) * h), out(in.size());
  std::vector<float> mask(side * side);
  for (auto &p : in)
    p = {float(unit()), float(unit()), float(unit())};
  randomize(mask);
  double t = now();
  kernel(in, out, w, h, mask, radius);
  t = now() - t;
  absorb(out);
  report(t);
}
