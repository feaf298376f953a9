// The two projections of a gated feed-forward layer, for each layer of a small
// language model: two matrix-vector products on one input.
#include "../harness.h"

static void project(int rows, int cols, const float *m, const float *v,
                    float *out) {
  for (int r = 0; r < rows; r++) {
    float s = 0;
    for (int c = 0; c < cols; c++)
      s += m[r * cols + c] * v[c];
    out[r] = s;
  }
}

__attribute__((noinline)) void kernel(int rows, int cols, const float *gate,
                                      const float *up, const float *v, float *g,
                                      float *u) {
  project(rows, cols, gate, v, g);
  project(rows, cols, up, v, u);
}

int main(void) {
  size_t layers = opaque(8), rows = opaque(1376), cols = opaque(512),
         n = rows * cols;
  float *gate = random_floats(layers * n), *up = random_floats(layers * n),
        *v = random_floats(cols);
  float *g = alloc(4 * layers * rows), *u = alloc(4 * layers * rows);
  double t = now();
  for (int token = opaque(40); token > 0; token--)
    for (size_t l = 0; l < layers; l++)
      kernel(rows, cols, gate + l * n, up + l * n, v, g + l * rows,
             u + l * rows);
  t = now() - t;
  absorb(g, 4 * layers * rows);
  absorb(u, 4 * layers * rows);
  free(gate);
  free(up);
  free(v);
  free(g);
  free(u);
  report(t);
}
