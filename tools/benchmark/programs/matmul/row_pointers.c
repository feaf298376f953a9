// Matmul on double** with separately allocated rows.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, double **a, double **b,
                                      double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

static double **random_rows(int n) {
  double **rows = alloc(n * sizeof *rows);
  for (int i = 0; i < n; i++)
    rows[i] = random_doubles(n);
  return rows;
}

int main(void) {
  int n = opaque(850);
  double **a = random_rows(n), **b = random_rows(n), **c = random_rows(n);
  double t = now();
  kernel(n, a, b, c);
  t = now() - t;
  for (int i = 0; i < n; i++) {
    absorb(c[i], n * sizeof **c);
    free(a[i]);
    free(b[i]);
    free(c[i]);
  }
  free(a);
  free(b);
  free(c);
  report(t);
}
