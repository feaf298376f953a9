// A matrix of 8-bit weights times an 8-bit vector, with one scale for each
// group of columns. The size of a group comes from the model file.
#include "../harness.h"

__attribute__((noinline)) void kernel(int rows, int cols, int group,
                                      const int8_t *w, const float *wscale,
                                      const int8_t *x, const float *xscale,
                                      float *y) {
  for (int r = 0; r < rows; r++) {
    float total = 0;
    for (int c = 0; c < cols; c += group) {
      int dot = 0;
      for (int k = 0; k < group; k++)
        dot += w[r * cols + c + k] * x[c + k];
      total += dot * (wscale[(r * cols + c) / group] * xscale[c / group]);
    }
    y[r] = total;
  }
}

int main(void) {
  int rows = opaque(2048), cols = opaque(768), group = opaque(32),
      n = rows * cols;
  int8_t *w = alloc(n), *x = alloc(cols);
  for (int i = 0; i < n; i++)
    w[i] = (int)(next() % 255) - 127;
  for (int i = 0; i < cols; i++)
    x[i] = (int)(next() % 255) - 127;
  float *wscale = random_floats(n / group),
        *xscale = random_floats(cols / group), *y = alloc(4 * rows);
  double t = now();
  for (int r = opaque(2500); r > 0; r--)
    kernel(rows, cols, group, w, wscale, x, xscale, y);
  t = now() - t;
  absorb(y, 4 * rows);
  free(w);
  free(x);
  free(wscale);
  free(xscale);
  free(y);
  report(t);
}
