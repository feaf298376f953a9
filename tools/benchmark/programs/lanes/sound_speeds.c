// Wave speeds in a gas. The root may set errno, so LLVM leaves the loop scalar.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int n, const double *density,
                                      const double *flow, const double *energy,
                                      double *speed) {
  for (int i = 0; i < n; i++) {
    double u = flow[i] / (density[i] + 1);
    double pressure = 0.4 * (energy[i] + 1 - 0.5 * flow[i] * u);
    speed[i] = fabs(u) + sqrt(1.4 * pressure / (density[i] + 1));
  }
}

int main(void) {
  size_t n = opaque(5000);
  double *density = random_doubles(n), *flow = random_doubles(n),
         *energy = random_doubles(n), *speed = random_doubles(n);
  double t = now();
  for (int r = opaque(8000); r > 0; r--)
    kernel(n, density, flow, energy, speed);
  t = now() - t;
  absorb(speed, n * sizeof *speed);
  report(t);
  free(density);
  free(flow);
  free(energy);
  free(speed);
}
