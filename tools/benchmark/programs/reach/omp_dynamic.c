// FLAGS: -fopenmp
// A product in good loop order whose rows are dealt to two threads one at a
// time by schedule(dynamic).
#include "../harness.h"

__attribute__((noinline)) void kernel(int m, int n, int depth, const double *a,
                                      const double *b, double *c) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

int main(void) {
  int m = opaque(3600), n = opaque(912), depth = opaque(850);
  double *a = alloc(8 * m * depth), *b = alloc(8 * depth * n),
         *c = alloc(8 * m * n);
  for (int i = 0; i < m * depth; i++)
    a[i] = unit();
  for (int i = 0; i < depth * n; i++)
    b[i] = unit();
  double t = now();
  kernel(m, n, depth, a, b, c);
  t = now() - t;
  absorb(c, 8 * m * n);
  free(a);
  free(b);
  free(c);
  report(t);
}
