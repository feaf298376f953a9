// Matmul on variable-length arrays.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, double a[n][n], double b[n][n],
                                      double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

int main(void) {
  size_t n = opaque(850);
  void *a = random_doubles(n * n), *b = random_doubles(n * n),
       *c = alloc(n * n * sizeof(double));
  double t = now();
  kernel(n, a, b, c);
  t = now() - t;
  absorb(c, n * n * sizeof(double));
  free(a);
  free(b);
  free(c);
  report(t);
}
