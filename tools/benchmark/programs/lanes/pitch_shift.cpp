// Resampling at any ratio: a position in floating point picks the window and
// the filter of each output.
#include "../harness.h"

#include <vector>

struct Resampler {
  size_t taps, filters;
  std::vector<float> table;

  __attribute__((noinline)) void kernel(const std::vector<float> &in,
                                        double ratio,
                                        std::vector<float> &out) const {
    double position = 0;
    for (float &sample : out) {
      auto whole = size_t(position);
      auto filter = size_t((position - double(whole)) * double(filters));
      float sum = 0;
      for (size_t k = 0; k < taps; ++k)
        sum += in[whole + k] * table[filter * taps + k];
      sample = sum;
      position += ratio;
    }
  }
};

int main() {
  Resampler r{size_t(opaque(64)), size_t(opaque(128)), {}};
  r.table.resize(r.taps * r.filters);
  std::vector<float> in(opaque(110000)), out(opaque(100000));
  randomize(r.table);
  randomize(in);
  double t = now();
  for (int n = opaque(80); n > 0; n--)
    r.kernel(in, 1.0594631, out);
  t = now() - t;
  absorb(out);
  report(t);
}
