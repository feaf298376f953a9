// Weighted Gaussian density estimate with range-for over vectors of structs.
#include "../harness.h"

#include <cmath>
#include <vector>

struct Sample {
  double x, y, weight;
};
struct Probe {
  double x, y, density;
};

__attribute__((noinline)) void kernel(const std::vector<Sample> &samples,
                                      std::vector<Probe> &probes,
                                      double bandwidth) {
  for (auto &probe : probes) {
    probe.density = 0;
    for (const auto &sample : samples) {
      double dx = (probe.x - sample.x) / bandwidth;
      double dy = (probe.y - sample.y) / bandwidth;
      probe.density += sample.weight * std::exp(-0.5 * (dx * dx + dy * dy));
    }
    probe.density /= samples.size();
  }
}

int main() {
  std::vector<Sample> samples(opaque(8000));
  std::vector<Probe> probes(opaque(4000));
  for (auto &sample : samples)
    sample = {unit(), unit(), unit()};
  for (auto &probe : probes)
    probe = {unit(), unit(), 0};
  double t = now();
  kernel(samples, probes, 0.1 + 0.1 * unit());
  t = now() - t;
  absorb(probes);
  report(t);
}
