// FLAGS: -ffast-math
// Field of 1000 point sources at 40 probes.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int probes, int sources, const float *p,
                                      const float *s, float *field) {
  for (int i = 0; i < probes; i++) {
    float fx = 0, fy = 0;
    for (int j = 0; j < sources; j++) {
      float dx = s[2 * j] - p[2 * i], dy = s[2 * j + 1] - p[2 * i + 1];
      float r2 = dx * dx + dy * dy + 0.01f, w = 1 / (r2 * sqrtf(r2));
      fx += dx * w;
      fy += dy * w;
    }
    field[2 * i] = fx;
    field[2 * i + 1] = fy;
  }
}

int main(void) {
  size_t n = opaque(40), m = opaque(1000);
  float *p = alloc(8 * n), *s = alloc(8 * m), *field = alloc(n * 8);
  for (size_t i = 0; i < 2 * n; i++)
    p[i] = next() / 16777216.f;
  for (size_t i = 0; i < 2 * m; i++)
    s[i] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(55000); r > 0; r--)
    kernel(n, m, p, s, field);
  t = now() - t;
  // The flags leave the last digits open.
  double sum = 0;
  for (size_t i = 0; i < 2 * n; i++)
    sum += fabsf(field[i]);
  long leading = lround(sum / 100);
  absorb(&leading, sizeof leading);
  report(t);
  free(p);
  free(s);
  free(field);
}
