// Explicit 2D heat equation with two buffers whose pointers are swapped every
// time step.
#include "../harness.h"

__attribute__((noinline)) void kernel(int steps, int ny, int nx, double r,
                                      double *u, double *v) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < ny - 1; i++)
      for (int j = 1; j < nx - 1; j++)
        v[i * nx + j] =
            u[i * nx + j] +
            r * (u[(i - 1) * nx + j] + u[(i + 1) * nx + j] + u[i * nx + j - 1] +
                 u[i * nx + j + 1] - 4 * u[i * nx + j]);
    double *w = u;
    u = v;
    v = w;
  }
}

int main(void) {
  int ny = opaque(2400), nx = opaque(2600);
  size_t bytes = sizeof(double) * ny * nx;
  double *u = alloc(bytes), *v = alloc(bytes);
  for (int i = 0; i < ny * nx; i++)
    u[i] = v[i] = 1 + unit();
  double t = now();
  kernel(opaque(90), ny, nx, 0.2, u, v);
  t = now() - t;
  absorb(u, bytes);
  absorb(v, bytes);
  free(u);
  free(v);
  report(t);
}
