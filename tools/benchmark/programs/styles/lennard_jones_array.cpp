// Lennard-Jones forces with a cut-off, each pair once, on std::array vectors.
#include "../harness.h"

#include <array>
#include <vector>

using Vec3 = std::array<double, 3>;

__attribute__((noinline)) void kernel(const std::vector<Vec3> &position,
                                      std::vector<Vec3> &force, double cutoff) {
  for (auto &f : force)
    f.fill(0);
  for (size_t i = 0; i < position.size(); ++i)
    for (size_t j = i + 1; j < position.size(); ++j) {
      Vec3 delta;
      double r2 = 0;
      for (int d = 0; d < 3; ++d) {
        delta[d] = position[i][d] - position[j][d];
        r2 += delta[d] * delta[d];
      }
      if (r2 > cutoff * cutoff)
        continue;
      double inv2 = 1 / r2, inv6 = inv2 * inv2 * inv2;
      double strength = 24 * inv2 * inv6 * (2 * inv6 - 1);
      for (int d = 0; d < 3; ++d) {
        force[i][d] += strength * delta[d];
        force[j][d] -= strength * delta[d];
      }
    }
}

int main() {
  std::vector<Vec3> position(opaque(14000)), force(position.size());
  for (auto &p : position)
    p = {25 * unit(), 25 * unit(), 25 * unit()};
  double t = now();
  kernel(position, force, opaque(6));
  t = now() - t;
  absorb(force);
  report(t);
}
