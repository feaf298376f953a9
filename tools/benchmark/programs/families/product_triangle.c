// A matrix is multiplied in place by a triangular one with a unit diagonal.
#include "../tracked.h"

__attribute__((noinline)) void kernel(int m, int n, const double (*upper)[m],
                                      double (*b)[n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = i + 1; k < m; k++)
        b[i][j] += upper[i][k] * b[k][j];
}

int main(void) {
  size_t m = opaque(900), n = opaque(1300);
  void *upper = doubles(m * m), *b = doubles(m * n);
  double t = now();
  kernel(m, n, upper, b);
  finish(t);
}
