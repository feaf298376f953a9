// A 3 x 3 box blur in two passes, with the image between them on the heap.
#include "../image.h"

void kernel(int h, int w, const float *in, float *out) {
  float *rows = malloc((size_t)h * w * sizeof *rows);
  if (!rows)
    return;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 2; x++)
      rows[y * w + x] =
          (in[y * w + x] + in[y * w + x + 1] + in[y * w + x + 2]) / 3;
  // NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult)
  for (int y = 0; y < h - 2; y++)
    for (int x = 0; x < w - 2; x++)
      out[y * w + x] =
          (rows[y * w + x] + rows[(y + 1) * w + x] + rows[(y + 2) * w + x]) / 3;
  // NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
  free(rows);
}
