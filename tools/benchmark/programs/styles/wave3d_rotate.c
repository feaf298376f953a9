// Leapfrog 3-D wave equation on flat arrays, with three rotating buffers.
#include "../harness.h"

#define AT(z, y, x) (((z) * ny + (y)) * nx + (x))

__attribute__((noinline)) void kernel(int steps, int nz, int ny, int nx,
                                      const float *speed, float *past,
                                      float *present, float *future) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < nz - 1; z++)
      for (int y = 1; y < ny - 1; y++)
        for (int x = 1; x < nx - 1; x++) {
          float laplacian =
              present[AT(z - 1, y, x)] + present[AT(z + 1, y, x)] +
              present[AT(z, y - 1, x)] + present[AT(z, y + 1, x)] +
              present[AT(z, y, x - 1)] + present[AT(z, y, x + 1)] -
              6 * present[AT(z, y, x)];
          future[AT(z, y, x)] = 2 * present[AT(z, y, x)] - past[AT(z, y, x)] +
                                0.1f * speed[AT(z, y, x)] * laplacian;
        }
    float *oldest = past;
    past = present;
    present = future;
    future = oldest;
  }
}

int main(void) {
  size_t nz = opaque(180), ny = opaque(200), nx = opaque(220),
         size = nz * ny * nx;
  float *speed = random_floats(size), *a = random_floats(size),
        *b = random_floats(size), *c = random_floats(size);
  double t = now();
  kernel(opaque(36), nz, ny, nx, speed, a, b, c);
  t = now() - t;
  absorb(a, size * sizeof *a);
  absorb(b, size * sizeof *b);
  absorb(c, size * sizeof *c);
  free(speed);
  free(a);
  free(b);
  free(c);
  report(t);
}
