// Out-of-place float transposition with bounds-checked std::vector::at().
#include "../harness.h"

#include <vector>

__attribute__((noinline)) void kernel(const std::vector<float> &in,
                                      std::vector<float> &out, size_t rows,
                                      size_t cols) {
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < cols; ++j)
      out.at(j * rows + i) = in.at(i * cols + j);
}

int main() {
  size_t rows = opaque(4096), cols = opaque(3000);
  int reps = opaque(3);
  std::vector<float> a(rows * cols), b(rows * cols);
  for (auto &x : a)
    x = unit();
  double t = now();
  for (int r = 0; r < reps; ++r) {
    kernel(a, b, rows, cols);
    kernel(b, a, cols, rows);
  }
  t = now() - t;
  absorb(a);
  absorb(b);
  report(t);
}
