// Beamforming: conjugated weights times signals, in vectors of std::complex.
#include "../harness.h"

#include <complex>
#include <vector>

using Signal = std::vector<std::complex<float>>;

__attribute__((noinline)) void kernel(int beams, int antennas, int samples,
                                      const Signal &weights, const Signal &in,
                                      Signal &out) {
  for (int b = 0; b < beams; ++b)
    for (int s = 0; s < samples; ++s) {
      std::complex<float> sum = 0;
      for (int a = 0; a < antennas; ++a)
        sum += std::conj(weights[b * antennas + a]) * in[a * samples + s];
      out[b * samples + s] = sum;
    }
}

int main() {
  size_t beams = opaque(200), antennas = opaque(250), samples = opaque(3000);
  Signal weights(beams * antennas), in(antennas * samples),
      out(beams * samples);
  for (auto &z : weights)
    z = {float(unit()), float(unit() - 0.5)};
  for (auto &z : in)
    z = {float(unit() - 0.5), float(unit())};
  double t = now();
  kernel(beams, antennas, samples, weights, in, out);
  t = now() - t;
  absorb(out);
  report(t);
}
