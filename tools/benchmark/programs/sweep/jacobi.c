// Ten steps of a 2-D Jacobi stencil on a grid of the size given as argument.
#include "../harness.h"

#include "../jacobi.h"

int main(int argc, char **argv) {
  size_t n = size_argument(argc, argv);
  int steps = opaque(10);
  size_t interior = n > 2 ? n - 2 : 0;
  long calls = repetitions(1e8, steps * interior * (interior + 10) + 16);
  double *a = random_doubles(n * n), *b = random_doubles(n * n);
  double t = now();
  for (long r = 0; r < calls; r++)
    kernel(steps, n, a, b);
  t = now() - t;
  absorb(a, n * n * sizeof *a);
  absorb(b, n * n * sizeof *b);
  free(a);
  free(b);
  report(t);
}
