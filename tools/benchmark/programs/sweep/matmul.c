// Flat matmul of the size given as argument.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  size_t n = size_argument(argc, argv);
  long calls = repetitions(5e7, n * n * (n + 2) + 8);
  double *a = random_doubles(n * n), *b = random_doubles(n * n),
         *c = alloc(n * n * sizeof *c);
  double t = now();
  for (long r = 0; r < calls; r++)
    kernel(n, a, b, c);
  t = now() - t;
  absorb(c, n * n * sizeof *c);
  free(a);
  free(b);
  free(c);
  report(t);
}
