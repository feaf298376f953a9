// FLAGS: -march=x86-64-v3
// Interleaves two planar channels: a transposition with 2 rows.
#include "../harness.h"

__attribute__((noinline)) void kernel(int channels, int frames,
                                      const double *planar, double *mixed) {
  for (int c = 0; c < channels; c++)
    for (int f = 0; f < frames; f++)
      mixed[f * channels + c] = planar[c * frames + f];
}

int main(void) {
  size_t c = opaque(2), n = opaque(20000);
  double *planar = alloc(8 * c * n), *mixed = alloc(c * n * 8);
  for (size_t i = 0; i < c * n; i++)
    planar[i] = next();
  double t = now();
  for (int r = opaque(40000); r > 0; r--)
    kernel(c, n, planar, mixed);
  t = now() - t;
  absorb(mixed, 8 * c * n);
  report(t);
  free(planar);
  free(mixed);
}
