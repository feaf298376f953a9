// Flat matmul in the loop order that OUTER, MIDDLE and INNER name.
#include "../harness.h"

#ifndef OUTER
#define OUTER i
#define MIDDLE j
#define INNER k
#endif

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int OUTER = 0; OUTER < n; OUTER++)
    for (int MIDDLE = 0; MIDDLE < n; MIDDLE++)
      for (int INNER = 0; INNER < n; INNER++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  size_t n = opaque(850);
  double *a = random_doubles(n * n), *b = random_doubles(n * n),
         *c = alloc(n * n * sizeof *c);
  double t = now();
  kernel(n, a, b, c);
  t = now() - t;
  absorb(c, n * n * sizeof *c);
  free(a);
  free(b);
  free(c);
  report(t);
}
