// Pointers and sizes that the nest loads from C++ containers.
// RUN: %compare %s -std=c++20

#include "../Inputs/harness.h"

#include <array>
#include <complex>
#include <span>
#include <vector>

using Vector = std::vector<double>;

struct Matrix {
  size_t rows, columns;
  Vector data;
  double &operator()(size_t i, size_t j) { return data[i * columns + j]; }
};

KERNEL void by_class(Matrix &a, Matrix &b) {
  // OPTIMIZED
  for (size_t i = 0; i < a.rows; i++)
    for (size_t j = 0; j < a.columns; j++)
      a(i, j) += b(j, i);
}

KERNEL void nested(std::vector<Vector> &a, const std::vector<Vector> &b,
                   int n) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[j][i];
}

KERNEL void range_for(Vector &a, std::span<const double> b) {
  // OPTIMIZED
  for (double &x : a)
    for (double y : b)
      x = x / 2 + y;
}

using Square = std::array<std::array<double, 33>, 33>;

KERNEL void arrays(Square &a, const Square &b) {
  // OPTIMIZED
  for (int i = 0; i < 33; i++)
    for (int j = 0; j < 33; j++)
      a[i][j] += b[j][i];
}

using Complex = std::complex<double>;

KERNEL void complex(int n, Complex *a, const Complex *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j * n + i] * b[i * n + j];
}

// A byte store might overwrite the vectors themselves.
KERNEL void byte_stores(std::vector<uint8_t> &a, const std::vector<uint8_t> &b,
                        int n) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j * n + i];
}

DRIVER static Vector values(int n) {
  double *data = doubles(n);
  return Vector(data, data + n);
}

DRIVER static void print(const char *name, const Vector &v) {
  show(name, v.data(), v.size() * sizeof(double));
}

DRIVER int main() {
  TRY(arrays(*(Square *)doubles(33 * 33), *(Square *)doubles(33 * 33)));
  FOR_SIZES(n) {
    size_t size = n;
    Matrix a{size, size, values(n * n)}, b{size, size, values(n * n)};
    by_class(a, b);
    print("by_class", a.data);
    std::vector<Vector> c, d;
    for (int i = 0; i < n; i++) {
      c.push_back(values(n));
      d.push_back(values(n));
    }
    nested(c, d, n);
    for (const Vector &row : c)
      print("nested", row);
    Vector x = values(n);
    range_for(x, values(n + 2));
    print("range_for", x);
    uint8_t *raw = bytes(n * n);
    std::vector<uint8_t> p(raw, raw + n * n), q = p;
    byte_stores(p, q, n);
    show("byte_stores", p.data(), p.size());
    TRY(complex(n, (Complex *)doubles(2 * n * n),
                (Complex *)doubles(2 * n * n)));
  }
}
