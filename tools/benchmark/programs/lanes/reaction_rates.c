// One exponential, which may set errno, among many divisions.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int n, const float *heat,
                                      const float *fuel, float *left) {
  for (int i = 0; i < n; i++) {
    float t = 900 + 600 * heat[i];
    float high = 40 * expf(-3000 / t), low = 7e4f / (t * t) * fuel[i];
    float ratio = low / high, rate = high * ratio / (1 + ratio);
    left[i] = fuel[i] / (1 + rate / (2 + t / 300)) / (1 + 0.1f / (1 + fuel[i]));
  }
}

int main(void) {
  size_t n = opaque(7000);
  float *heat = random_floats(n), *fuel = random_floats(n),
        *left = random_floats(n);
  double t = now();
  for (int r = opaque(3000); r > 0; r--)
    kernel(n, heat, fuel, left);
  t = now() - t;
  absorb(left, n * sizeof *left);
  report(t);
  free(heat);
  free(fuel);
  free(left);
}
