// Grey-scale dilation of a byte image with std::clamp at the edges.
#include "../harness.h"

#include <algorithm>
#include <vector>

struct Image {
  int width, height;
  std::vector<uint8_t> pixels;
  Image(int w, int h) : width(w), height(h), pixels(size_t(w) * h) {}
  uint8_t clamped(int x, int y) const {
    return pixels[std::clamp(y, 0, height - 1) * width +
                  std::clamp(x, 0, width - 1)];
  }
};

__attribute__((noinline)) void kernel(const Image &in, Image &out, int radius) {
  for (int y = 0; y < in.height; ++y)
    for (int x = 0; x < in.width; ++x) {
      uint8_t brightest = 0;
      for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
          brightest = std::max(brightest, in.clamped(x + dx, y + dy));
      out.pixels[y * out.width + x] = brightest;
    }
}

int main() {
  Image in(opaque(2560), opaque(1800)), out = in;
  for (auto &p : in.pixels)
    p = next() >> 16;
  double t = now();
  kernel(in, out, opaque(3));
  t = now() - t;
  absorb(out.pixels);
  report(t);
}
