// The nearest of many points to each query, in a single loop over vectors.
#include "../harness.h"

#include <limits>
#include <vector>

struct Cloud {
  std::vector<float> x, y, z;
};

__attribute__((noinline)) size_t kernel(const Cloud &c, float x, float y,
                                        float z) {
  float least = std::numeric_limits<float>::max();
  size_t nearest = 0;
  for (size_t i = 0; i < c.x.size(); ++i) {
    float dx = c.x[i] - x, dy = c.y[i] - y, dz = c.z[i] - z;
    if (float d = dx * dx + dy * dy + dz * dz; d < least) {
      least = d;
      nearest = i;
    }
  }
  return nearest;
}

int main() {
  Cloud c;
  for (std::vector<float> *axis : {&c.x, &c.y, &c.z}) {
    axis->resize(opaque(20000));
    randomize(*axis);
  }
  double t = now();
  for (int r = opaque(10000); r > 0; r--) {
    float x = unit(), y = unit(), z = unit();
    size_t nearest = kernel(c, x, y, z);
    absorb(&nearest, sizeof nearest);
  }
  report(now() - t);
}
