// Matmul that bumps pointers instead of computing subscripts.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, const double *a, const double *b,
                                      double *c) {
  for (int i = 0; i < n; i++, a += n)
    for (int j = 0; j < n; j++) {
      const double *pb = b + j;
      double sum = 0;
      for (const double *pa = a; pa < a + n; pa++, pb += n)
        sum += *pa * *pb;
      *c++ = sum;
    }
}

int main(void) {
  size_t n = opaque(850);
  // The spare row of b keeps the last bump of pb inside the allocation.
  double *a = random_doubles(n * n), *b = random_doubles((n + 1) * n),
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
