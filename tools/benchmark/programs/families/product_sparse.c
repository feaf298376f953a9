// A product that passes over the zeros of its first operand, which has few
// others.
#include "../tracked.h"

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (int j = 0; j < n; j++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  size_t n = opaque(1000);
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  for (size_t i = 0; i < n * n; i++)
    a[i] = a[i] < 0.02 ? a[i] : 0;
  double t = now();
  for (int r = 0; r < 20; r++)
    kernel(n, a, b, c);
  finish(t);
}
