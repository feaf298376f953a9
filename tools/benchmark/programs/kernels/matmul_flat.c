// Square double matmul, i-j-k order, flat a[i*n+j] with int indices and no
// restrict.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int main(void) {
  int n = opaque(850);
  size_t bytes = sizeof(double) * n * n;
  double *a = alloc(bytes), *b = alloc(bytes), *c = alloc(bytes);
  for (int i = 0; i < n * n; i++) {
    a[i] = unit();
    b[i] = unit() - 0.5;
  }
  double t = now();
  kernel(n, a, b, c);
  t = now() - t;
  absorb(c, bytes);
  free(a);
  free(b);
  free(c);
  report(t);
}
