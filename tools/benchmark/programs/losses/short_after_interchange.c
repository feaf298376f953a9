// FLAGS: -march=x86-64-v3
// Flips the sign of the amplitudes that have one low bit set, with the loop
// inside a block outermost.
#include "../harness.h"

__attribute__((noinline)) void kernel(int blocks, int width, float *state) {
  for (int low = 0; low < width; low++)
    for (int b = 0; b < blocks; b++)
      state[(2 * b + 1) * width + low] = -state[(2 * b + 1) * width + low];
}

int main(void) {
  size_t blocks = opaque(50000), width = opaque(2), cells = 2 * blocks * width;
  float *state = alloc(4 * cells);
  for (size_t i = 0; i < cells; i++)
    state[i] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(3001); r > 0; r--)
    kernel(blocks, width, state);
  t = now() - t;
  absorb(state, 4 * cells);
  report(t);
  free(state);
}
