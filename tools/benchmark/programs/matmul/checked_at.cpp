// Matmul on flat vectors accessed with .at().
#include "../harness.h"

#include <vector>

__attribute__((noinline)) void kernel(size_t n, const std::vector<double> &a,
                                      const std::vector<double> &b,
                                      std::vector<double> &c) {
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j) {
      double sum = 0;
      for (size_t k = 0; k < n; ++k)
        sum += a.at(i * n + k) * b.at(k * n + j);
      c.at(i * n + j) = sum;
    }
}

int main() {
  size_t n = opaque(850);
  std::vector<double> a(n * n), b(n * n), c(n * n);
  randomize(a);
  randomize(b);
  double t = now();
  kernel(n, a, b, c);
  t = now() - t;
  absorb(c);
  report(t);
}
