// A check that may fail runs the original loops, with their partial results.
// RUN: %compare %s

#include "../Inputs/harness.h"

#include <cassert>
#include <stdexcept>
#include <vector>

KERNEL void with_at(int n, std::vector<double> &a,
                    const std::vector<double> &b) {
  // OPTIMIZED
  // FALLBACK: check
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a.at(i * n + j) += b.at(j * n + i);
}

KERNEL void with_assert(int n, int rows, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      assert(j < rows);
      a[i * n + j] += b[j * n + i];
    }
}

DRIVER int main() {
  FOR_SIZES(n) {
    for (int missing = 0; missing <= n && missing < 3; missing++) {
      double *data = doubles(n * n);
      std::vector<double> a(data, data + n * n),
          b(data + missing, data + n * n);
      try {
        with_at(n, a, b);
      } catch (const std::out_of_range &error) {
        puts(error.what());
      }
      show("with_at", a.data(), a.size() * sizeof(double));
    }
    TRY(with_assert(n, n, doubles(n * n), doubles(n * n)));
  }
}
