// A step of reaction and diffusion, in a class whose operators return new
// fields.
#include "../harness.h"

#include <vector>

namespace {

struct Field {
  Field(int rows, int columns)
      : rows(rows), columns(columns), cells(size_t(rows) * columns) {}
  double &operator()(int i, int j) { return cells[size_t(i) * columns + j]; }
  double operator()(int i, int j) const {
    return cells[size_t(i) * columns + j];
  }

  int rows, columns;
  std::vector<double> cells;
};

template <class Rule> Field tabulate(const Field &like, int border, Rule rule) {
  Field result(like.rows, like.columns);
  for (int i = border; i < like.rows - border; i++)
    for (int j = border; j < like.columns - border; j++)
      result(i, j) = rule(i, j);
  return result;
}

Field laplacian(const Field &u) {
  return tabulate(u, 1, [&](int i, int j) {
    return u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j);
  });
}

Field growth(const Field &u) {
  return tabulate(u, 0, [&](int i, int j) { return u(i, j) * (1 - u(i, j)); });
}

Field operator+(const Field &a, const Field &b) {
  return tabulate(a, 0, [&](int i, int j) { return a(i, j) + b(i, j); });
}

} // namespace

__attribute__((noinline)) static void kernel(const Field &u, Field &next,
                                             double dt) {
  Field change = laplacian(u) + growth(u);
  for (int i = 0; i < u.rows; i++)
    for (int j = 0; j < u.columns; j++)
      next(i, j) = u(i, j) + dt * change(i, j);
}

int main() {
  Field u(opaque(900), opaque(1100)), next = u;
  randomize(u.cells);
  double t = now();
  for (int r = opaque(10); r > 0; r--) {
    kernel(u, next, 0.1);
    kernel(next, u, 0.1);
  }
  t = now() - t;
  absorb(u.cells.data(), u.cells.size() * sizeof(double));
  report(t);
}
