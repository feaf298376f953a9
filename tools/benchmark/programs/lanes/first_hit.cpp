// For each ray, the first of some discs that it hits: a search that breaks.
#include "../harness.h"

#include <vector>

struct Disc {
  float x, y, radius;
};

__attribute__((noinline)) void kernel(const std::vector<Disc> &discs,
                                      const std::vector<float> &x,
                                      const std::vector<float> &y,
                                      std::vector<int> &hit) {
  for (size_t ray = 0; ray < x.size(); ++ray) {
    int found = -1;
    for (size_t k = 0; k < discs.size(); ++k) {
      float dx = x[ray] - discs[k].x, dy = y[ray] - discs[k].y;
      if (dx * dx + dy * dy < discs[k].radius * discs[k].radius) {
        found = int(k);
        break;
      }
    }
    hit[ray] = found;
  }
}

int main() {
  std::vector<Disc> discs(opaque(60));
  for (Disc &d : discs)
    d = {float(unit()), float(unit()), float(0.1 * unit())};
  std::vector<float> x(opaque(50000)), y(x.size());
  std::vector<int> hit(x.size());
  randomize(x);
  randomize(y);
  double t = now();
  for (int r = opaque(150); r > 0; r--)
    kernel(discs, x, y, hit);
  t = now() - t;
  absorb(hit);
  report(t);
}
