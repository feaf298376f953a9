// A linear layer that its author blocked by hand: eight rows at a time, in a
// small local array whose length is a const int (so, in C, a variable-length
// array).
#include "../harness.h"

__attribute__((noinline)) void kernel(int rows, int width, int outs,
                                      const float *x, const float *w,
                                      const float *shift, float *y) {
  const int batch = 8; // rows is a multiple of it
  for (int r = 0; r < rows; r += batch)
    for (int o = 0; o < outs; o++) {
      float part[batch];
      for (int b = 0; b < batch; b++)
        part[b] = shift ? shift[o] : 0;
      for (int k = 0; k < width; k++) {
        float c = w[o * width + k];
        for (int b = 0; b < batch; b++)
          part[b] += x[(r + b) * width + k] * c;
      }
      for (int b = 0; b < batch; b++)
        y[(r + b) * outs + o] = part[b];
    }
}

int main(void) {
  int rows = opaque(512), width = opaque(768), outs = opaque(2304);
  float *x = random_floats(rows * width), *w = random_floats(outs * width),
        *shift = random_floats(outs), *y = alloc(4 * rows * outs);
  double t = now();
  for (int r = opaque(3); r > 0; r--)
    kernel(rows, width, outs, x, w, shift, y);
  t = now() - t;
  absorb(y, 4 * rows * outs);
  free(x);
  free(w);
  free(shift);
  free(y);
  report(t);
}
