// Forty steps of a 2-D Jacobi stencil on two grids that total 256 MiB.
#include "../harness.h"

#include "../jacobi.h"

int main(void) {
  size_t n = opaque(4096);
  double *a = random_doubles(n * n), *b = random_doubles(n * n);
  double t = now();
  kernel(opaque(40), n, a, b);
  t = now() - t;
  absorb(a, n * n * sizeof *a);
  absorb(b, n * n * sizeof *b);
  free(a);
  free(b);
  report(t);
}
