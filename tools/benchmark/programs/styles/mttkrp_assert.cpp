// Tensor times Khatri-Rao product, on classes that assert their indices.
#include "../harness.h"

#include <cassert>
#include <vector>

struct Tensor {
  int ni, nj, nk;
  std::vector<double> data;
  Tensor(int ni, int nj, int nk)
      : ni(ni), nj(nj), nk(nk), data(size_t(ni) * nj * nk) {}
  double operator()(int i, int j, int k) const {
    assert(i >= 0 && i < ni && j >= 0 && j < nj && k >= 0 && k < nk);
    return data[(i * nj + j) * nk + k];
  }
};

struct Factor {
  int rows, rank;
  std::vector<double> data;
  Factor(int rows, int rank)
      : rows(rows), rank(rank), data(size_t(rows) * rank) {}
  double &operator()(int i, int r) {
    assert(i >= 0 && i < rows && r >= 0 && r < rank);
    return data[i * rank + r];
  }
};

__attribute__((noinline)) void kernel(const Tensor &x, Factor &b, Factor &c,
                                      Factor &a) {
  for (int i = 0; i < x.ni; ++i)
    for (int r = 0; r < a.rank; ++r)
      for (int j = 0; j < x.nj; ++j)
        for (int k = 0; k < x.nk; ++k)
          a(i, r) += x(i, j, k) * b(j, r) * c(k, r);
}

int main() {
  int ni = opaque(160), nj = opaque(170), nk = opaque(180), rank = opaque(20);
  Tensor x(ni, nj, nk);
  Factor a(ni, rank), b(nj, rank), c(nk, rank);
  randomize(x.data);
  randomize(b.data);
  randomize(c.data);
  double t = now();
  kernel(x, b, c, a);
  t = now() - t;
  absorb(a.data);
  report(t);
}
