// The energy of a spin field, summed in source order over the whole grid.
#include "../harness.h"

__attribute__((noinline)) double kernel(int rows, int cols, const float *s,
                                        const float *mass) {
  double energy = 0;
  for (int y = 1; y < rows - 1; y++)
    for (int x = 1; x < cols - 1; x++) {
      const float *at = &s[y * cols + x];
      float dx = at[1] - at[-1], dy = at[cols] - at[-cols], sq = *at * *at;
      energy += (dx * dx + dy * dy) / (8 * mass[y * cols + x]) +
                (sq - 1) * (sq - 1) / (4 + sq);
    }
  return energy;
}

int main(void) {
  size_t rows = opaque(300), cols = opaque(410);
  float *s = random_floats(rows * cols), *mass = random_floats(rows * cols);
  double t = now();
  for (int r = opaque(1000); r > 0; r--) {
    double energy = kernel(rows, cols, s, mass);
    absorb(&energy, sizeof energy);
    s[r] = (float)unit();
  }
  report(now() - t);
  free(s);
  free(mass);
}
