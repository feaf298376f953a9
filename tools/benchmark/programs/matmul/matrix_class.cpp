// Matmul on a Matrix class with operator().
#include "../harness.h"

#include <vector>

class Matrix {
public:
  Matrix(size_t rows, size_t cols)
      : rows_(rows), cols_(cols), data_(rows * cols) {}
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  double &operator()(size_t i, size_t j) { return data_[i * cols_ + j]; }
  double operator()(size_t i, size_t j) const { return data_[i * cols_ + j]; }
  std::vector<double> &values() { return data_; }

private:
  size_t rows_, cols_;
  std::vector<double> data_;
};

__attribute__((noinline)) void kernel(const Matrix &a, const Matrix &b,
                                      Matrix &c) {
  for (size_t i = 0; i < a.rows(); ++i)
    for (size_t j = 0; j < b.cols(); ++j) {
      c(i, j) = 0;
      for (size_t k = 0; k < a.cols(); ++k)
        c(i, j) += a(i, k) * b(k, j);
    }
}

int main() {
  size_t n = opaque(850);
  Matrix a(n, n), b(n, n), c(n, n);
  randomize(a.values());
  randomize(b.values());
  double t = now();
  kernel(a, b, c);
  t = now() - t;
  absorb(c.values());
  report(t);
}
