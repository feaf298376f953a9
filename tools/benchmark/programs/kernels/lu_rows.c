// In-place Doolittle LU without pivoting on a double** matrix with separately
// allocated rows.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, double **a) {
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++) {
      double s = a[i][j];
      for (int k = 0; k < i; k++)
        s -= a[i][k] * a[k][j];
      a[i][j] = s;
    }
    for (int j = i + 1; j < n; j++) {
      double s = a[j][i];
      for (int k = 0; k < i; k++)
        s -= a[j][k] * a[k][i];
      a[j][i] = s / a[i][i];
    }
  }
}

int main(void) {
  int n = opaque(1150);
  double **a = alloc(n * sizeof *a);
  for (int i = 0; i < n; i++) {
    a[i] = alloc(n * sizeof **a);
    for (int j = 0; j < n; j++)
      a[i][j] = unit() + (i == j ? n : 0);
  }
  double t = now();
  kernel(n, a);
  t = now() - t;
  for (int i = 0; i < n; i++) {
    absorb(a[i], n * sizeof **a);
    free(a[i]);
  }
  free(a);
  report(t);
}
