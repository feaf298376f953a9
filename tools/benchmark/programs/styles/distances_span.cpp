// Euclidean distances between two point sets, through std::span and subspan.
#include "../harness.h"

#include <cmath>
#include <span>
#include <vector>

static double euclidean(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t d = 0; d < a.size(); ++d)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return std::sqrt(sum);
}

__attribute__((noinline)) void kernel(std::span<const double> xs,
                                      std::span<const double> ys, size_t dims,
                                      std::span<double> out) {
  size_t m = xs.size() / dims, n = ys.size() / dims;
  for (size_t i = 0; i < m; ++i)
    for (size_t j = 0; j < n; ++j)
      out[i * n + j] =
          euclidean(xs.subspan(i * dims, dims), ys.subspan(j * dims, dims));
}

int main() {
  size_t m = opaque(1600), n = opaque(1800), dims = opaque(100);
  std::vector<double> xs(m * dims), ys(n * dims), out(m * n);
  randomize(xs);
  randomize(ys);
  double t = now();
  kernel(xs, ys, dims, out);
  t = now() - t;
  absorb(out);
  report(t);
}
