#include "../../Inputs/harness.h"

#include <eigen3/Eigen/Core>

using View = Eigen::Map<Eigen::MatrixXd>;

KERNEL void compute(int n, double *x, double *y, double *z) {
  View a(x, n, n), b(y, n, n), c(z, n, n);
  c += a.transpose().lazyProduct(b);
  a += c.transpose();
  b.triangularView<Eigen::Lower>() = a * 3;
}

DRIVER int main() {
  FOR_SIZES(n)
    TRY(compute(n, doubles(n * n), doubles(n * n), doubles(n * n)));
}
