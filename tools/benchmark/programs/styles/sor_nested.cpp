// In-place successive over-relaxation on a vector<vector<double>> grid.
#include "../harness.h"

#include <vector>

using Grid = std::vector<std::vector<double>>;

__attribute__((noinline)) void kernel(Grid &u, const Grid &source, double omega,
                                      int sweeps) {
  const size_t rows = u.size(), cols = u[0].size();
  for (int s = 0; s < sweeps; ++s)
    for (size_t i = 1; i + 1 < rows; ++i)
      for (size_t j = 1; j + 1 < cols; ++j) {
        double average = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                                 u[i][j + 1] - source[i][j]);
        u[i][j] += omega * (average - u[i][j]);
      }
}

int main() {
  Grid u(opaque(1000), std::vector<double>(opaque(1100))), source = u;
  for (auto &row : u)
    randomize(row);
  for (auto &row : source)
    randomize(row);
  double t = now();
  kernel(u, source, 1.5, opaque(40));
  t = now() - t;
  for (const auto &row : u)
    absorb(row);
  report(t);
}
