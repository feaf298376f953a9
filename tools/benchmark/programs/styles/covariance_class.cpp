// Sample covariance of the columns of a Matrix class with operator().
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

__attribute__((noinline)) void kernel(const Matrix &x,
                                      std::vector<double> &mean, Matrix &cov) {
  for (size_t j = 0; j < x.cols(); ++j) {
    mean[j] = 0;
    for (size_t s = 0; s < x.rows(); ++s)
      mean[j] += x(s, j);
    mean[j] /= x.rows();
  }
  for (size_t i = 0; i < x.cols(); ++i)
    for (size_t j = i; j < x.cols(); ++j) {
      double sum = 0;
      for (size_t s = 0; s < x.rows(); ++s)
        sum += (x(s, i) - mean[i]) * (x(s, j) - mean[j]);
      cov(i, j) = cov(j, i) = sum / (x.rows() - 1);
    }
}

int main() {
  size_t samples = opaque(1300), features = opaque(550);
  Matrix x(samples, features), cov(features, features);
  std::vector<double> mean(features);
  randomize(x.values());
  double t = now();
  kernel(x, mean, cov);
  t = now() - t;
  absorb(cov.values());
  report(t);
}
