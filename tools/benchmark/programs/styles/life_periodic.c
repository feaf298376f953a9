// Game of Life on a torus, with % n edges and swapped byte grids.
#include "../harness.h"

__attribute__((noinline)) void kernel(int generations, int h, int w,
                                      uint8_t *grid, uint8_t *spare) {
  for (int g = 0; g < generations; g++) {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        int alive = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            if (dy != 0 || dx != 0)
              alive += grid[(y + dy + h) % h * w + (x + dx + w) % w];
        spare[y * w + x] = alive == 3 || (alive == 2 && grid[y * w + x]);
      }
    uint8_t *old = grid;
    grid = spare;
    spare = old;
  }
}

int main(void) {
  size_t h = opaque(900), w = opaque(1100);
  uint8_t *grid = random_bytes(h * w), *spare = alloc(h * w);
  for (size_t i = 0; i < h * w; i++)
    grid[i] = grid[i] < 90;
  double t = now();
  kernel(opaque(40), h, w, grid, spare);
  t = now() - t;
  absorb(grid, h * w);
  absorb(spare, h * w);
  free(grid);
  free(spare);
  report(t);
}
