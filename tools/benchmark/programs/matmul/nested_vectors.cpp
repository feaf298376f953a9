// Matmul on vector<vector<double>>.
#include "../harness.h"

#include <vector>

using Matrix = std::vector<std::vector<double>>;

__attribute__((noinline)) void kernel(const Matrix &a, const Matrix &b,
                                      Matrix &c) {
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t j = 0; j < b[0].size(); ++j) {
      c[i][j] = 0;
      for (size_t k = 0; k < b.size(); ++k)
        c[i][j] += a[i][k] * b[k][j];
    }
}

int main() {
  size_t n = opaque(850);
  Matrix a(n, std::vector<double>(n)), b = a, c = a;
  for (auto &row : a)
    randomize(row);
  for (auto &row : b)
    randomize(row);
  double t = now();
  kernel(a, b, c);
  t = now() - t;
  for (const auto &row : c)
    absorb(row);
  report(t);
}
