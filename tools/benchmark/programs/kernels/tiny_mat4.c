// No-slowdown control: a general matmul called millions of times on 4x4
// matrices.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, const float *a, const float *b,
                                      float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++)
        s += a[i * n + k] * b[k * n + j];
      c[i * n + j] = s;
    }
}

int main(void) {
  int n = opaque(4), count = opaque(128), reps = opaque(80000), size = n * n;
  float *a = alloc(4 * size * count), *b = alloc(4 * size * count),
        *c = alloc(4 * size * count);
  for (int i = 0; i < size * count; i++) {
    a[i] = unit();
    b[i] = unit();
  }
  double t = now();
  for (int r = 0; r < reps; r++)
    for (int m = 0; m < count; m++)
      kernel(n, a + m * size, b + (m + r) % count * size, c + m * size);
  t = now() - t;
  absorb(c, 4 * size * count);
  free(a);
  free(b);
  free(c);
  report(t);
}
