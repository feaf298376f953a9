// Forces between particles, each pair visited once.
#include "../tracked.h"

#include <math.h>

__attribute__((noinline)) void kernel(int n, const double *x, const double *y,
                                      double *fx, double *fy) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = x[j] - x[i], dy = y[j] - y[i];
      double square = dx * dx + dy * dy + 0.01;
      double force = 1 / (square * sqrt(square));
      fx[i] += force * dx;
      fy[i] += force * dy;
      fx[j] -= force * dx;
      fy[j] -= force * dy;
    }
}

int main(void) {
  size_t n = opaque(10000);
  double *x = doubles(n), *y = doubles(n), *fx = doubles(n), *fy = doubles(n);
  double t = now();
  kernel(n, x, y, fx, fy);
  finish(t);
}
