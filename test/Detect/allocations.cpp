// Vectors that live for one iteration, in the loop and in a routine.
// RUN: %compare %s %native

#include "../Inputs/harness.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

KERNEL void tridiagonal(long n, const double *a, const double *b, double *d) {
  // OPTIMIZED
  for (long r = 0; r < n; r++) {
    std::vector<double> upper(n), right(n);
    upper[0] = a[r * n] / b[r * n];
    right[0] = d[r * n] / b[r * n];
    for (long i = 1; i < n; i++) {
      double pivot = 4 + b[r * n + i] - a[r * n + i] * upper[i - 1];
      upper[i] = a[r * n + i] / pivot;
      right[i] = (d[r * n + i] - a[r * n + i] * right[i - 1]) / pivot;
    }
    d[r * n + n - 1] = right[n - 1];
    for (long i = n - 2; i >= 0; i--)
      d[r * n + i] = right[i] - upper[i] * d[r * n + i + 1];
  }
}

// std::copy is a memmove.
KERNEL void product(size_t n, const double *a, const double *b, double *c) {
  // OPTIMIZED: packed
  for (size_t i = 0; i < n; i++) {
    std::vector<double> row(n, 0.0);
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < n; j++)
        row[j] += a[i * n + k] * b[k * n + j];
    std::copy(row.begin(), row.end(), c + i * n);
  }
}

static void mirror(std::vector<double> &image, long first, long n) {
  std::vector<double> line(n, 0.5);
  for (long i = 1; i < n; i++)
    line[i] = image.at(first + i) + line[i - 1];
  for (long i = 0; i < n; i++)
    image.at(first + i) = line[n - 1 - i];
}

KERNEL void lines(std::vector<double> &image, long n) {
  std::vector<double> cleanup(image);
  // OPTIMIZED
  // FALLBACK: a check in the nest may fail
  for (long y = 0; y < n; y++)
    mirror(image, y * n, n);
  show("before", cleanup.data(), cleanup.size() * sizeof(double));
}

KERNEL void mirrors(long n, long missing) {
  double *data = doubles(n * n);
  std::vector<double> image(data, data + n * n - missing);
  try {
    lines(image, n);
    mirror(image, 0, n / 2);
  } catch (const std::out_of_range &) {
    puts("out of range");
  }
  show("image", image.data(), image.size() * sizeof(double));
}

DRIVER int main() {
  FOR_SIZES(n) {
    TRY(tridiagonal(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(mirrors(n, 0));
    TRY(mirrors(n, n > 0));
  }
}
