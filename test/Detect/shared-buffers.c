// Shapes that the strides of the iterators alone do not show.
// RUN: %compare %s %native --with=force --with='force tile-sizes=4'

#include "../Inputs/harness.h"

// Three arrays side by side in each row. The caller makes them fit.
KERNEL void fields(int n, int heads, int width, const float *in, float *out) {
  int size = width / heads;
  // OPTIMIZED
  for (int h = 0; h < heads; h++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++)
        for (int d = 0; d < size; d++) {
          out[i * 3 * width + h * size + d] += in[j * size + d];
          out[j * 3 * width + 2 * width + h * size + d] += in[i * size + d];
        }
}

KERNEL void planes(int n, int distance, double *a) {
  // OPTIMIZED
  // FALLBACK: a subscript of a leaves its row
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[distance + i * n + j] = a[i * n + j] / 3;
}

// The neighbours are chosen as offsets.
KERNEL void clamped(int steps, int nx, int ny, int nz, float *a, float *b) {
  // OPTIMIZED
  for (int t = 0; t < steps; t++) {
    for (int z = 0; z < nz; z++)
      for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
          int c = x + y * nx + z * nx * ny;
          b[c] = (a[y == 0 ? c : c - nx] + a[y == ny - 1 ? c : c + nx] +
                  a[z == nz - 1 ? c : c + nx * ny]) /
                 3;
        }
    float *next = b;
    b = a;
    a = next;
  }
}

DRIVER int main(void) {
  for (int n = 0; n < 20; n += 3) {
    TRY(fields(n, 3, 28, floats(n * 28), floats(n * 84)));
    TRY(clamped(3, n + 9, n + 2, 4, floats(4000), floats(4000)));
  }
  for (int distance = -90; distance <= 90; distance++)
    TRY(planes(9, distance, doubles(300) + 100));
}
