// A blocked-style update whose three operands are side-by-side panels of ONE
// matrix: disjoint elements, overlapping address ranges.
#include "../harness.h"

__attribute__((noinline)) void kernel(int m, int n, int depth, const double *a,
                                      const double *b, double *c, int ld) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * ld + j] -= a[i * ld + k] * b[k * ld + j];
}

int main(void) {
  int n = opaque(1400), panel = opaque(248);
  double *w = alloc(8 * n * n);
  for (int i = 0; i < n * n; i++)
    w[i] = unit();
  double t = now();
  for (int r = opaque(8); r > 0; r--)
    kernel(n - panel, n - panel, panel, w + panel * n, w + panel,
           w + panel * n + panel, n);
  t = now() - t;
  absorb(w, 8 * n * n);
  free(w);
  report(t);
}
