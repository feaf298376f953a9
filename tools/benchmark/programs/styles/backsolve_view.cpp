// Back substitution for many right-hand sides on column-major matrix views.
#include "../harness.h"

#include <vector>

template <class T> struct View {
  T *data;
  int rows, cols, ld;
  T &operator()(int i, int j) const { return data[i + j * ld]; }
};

__attribute__((noinline)) void kernel(View<const double> u, View<double> x) {
  for (int c = 0; c < x.cols; ++c)
    for (int i = u.rows - 1; i >= 0; --i) {
      double rest = x(i, c);
      for (int k = i + 1; k < u.cols; ++k)
        rest -= u(i, k) * x(k, c);
      x(i, c) = rest / u(i, i);
    }
}

int main() {
  int n = opaque(900), sides = opaque(600), ld = opaque(904);
  std::vector<double> u(size_t(ld) * n), x(size_t(ld) * sides);
  randomize(u);
  randomize(x);
  for (int i = 0; i < n; ++i)
    u[i + i * ld] += n;
  double t = now();
  kernel({u.data(), n, n, ld}, {x.data(), n, sides, ld});
  t = now() - t;
  absorb(x);
  report(t);
}
