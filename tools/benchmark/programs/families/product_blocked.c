// A product that is tiled by hand.
#include "../tracked.h"

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int ii = 0; ii < n; ii += 64)
    for (int kk = 0; kk < n; kk += 64)
      for (int jj = 0; jj < n; jj += 64)
        for (int i = ii; i < ii + 64 && i < n; i++)
          for (int k = kk; k < kk + 64 && k < n; k++)
            for (int j = jj; j < jj + 64 && j < n; j++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  size_t n = opaque(1000);
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  double t = now();
  kernel(n, a, b, c);
  finish(t);
}
