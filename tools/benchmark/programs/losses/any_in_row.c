// FLAGS: -march=x86-64-v3
// Flags each row of a byte image in which any pixel exceeds the limit of its
// column.
#include "../harness.h"

__attribute__((noinline)) void kernel(int rows, int columns,
                                      uint8_t *restrict flags,
                                      const uint8_t *restrict image,
                                      const uint8_t *restrict limit) {
  for (int y = 0; y < rows; y++) {
    int over = 0;
    for (int x = 0; x < columns; x++)
      if (image[y * columns + x] > limit[x])
        over = 1;
    flags[y] = over;
  }
}

int main(void) {
  size_t rows = opaque(480), columns = opaque(640);
  uint8_t *image = alloc(rows * columns), *limit = alloc(columns),
          *flags = alloc(rows);
  for (size_t i = 0; i < rows * columns; i++)
    image[i] = next() % 1000 ? next() % 200 : 255;
  for (size_t x = 0; x < columns; x++)
    limit[x] = 200 + next() % 50;
  double t = now();
  for (int r = opaque(10000); r > 0; r--)
    kernel(rows, columns, flags, image, limit);
  t = now() - t;
  absorb(flags, rows);
  report(t);
  free(image);
  free(limit);
  free(flags);
}
