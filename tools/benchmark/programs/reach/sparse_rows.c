// A compressed-row sparse matrix times a dense one, with the loop over a row's
// entries innermost.
#include "../harness.h"

__attribute__((noinline)) void kernel(int rows, int width, const int *start,
                                      const int *column, const float *value,
                                      const float *in, float *out) {
  for (int r = 0; r < rows; r++)
    for (int f = 0; f < width; f++) {
      float s = 0;
      for (int e = start[r]; e < start[r + 1]; e++)
        s += value[e] * in[column[e] * width + f];
      out[r * width + f] = s;
    }
}

int main(void) {
  int rows = opaque(10000), width = opaque(192), count = 0;
  int *start = alloc(4 * (rows + 1)), *column = alloc(4 * rows * 48);
  float *value = alloc(4 * rows * 48), *in = alloc(4 * rows * width),
        *out = alloc(4 * rows * width);
  for (int r = 0; r < rows; r++) {
    for (int k = 8 + next() % 40; k > 0; k--)
      column[count] = next() % rows, value[count++] = unit();
    start[r + 1] = count;
  }
  for (int i = 0; i < rows * width; i++)
    in[i] = unit();
  double t = now();
  for (int r = opaque(12); r > 0; r--)
    kernel(rows, width, start, column, value, in, out);
  t = now() - t;
  absorb(out, 4 * rows * width);
  free(start);
  free(column);
  free(value);
  free(in);
  free(out);
  report(t);
}
