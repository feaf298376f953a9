// Softmax attention with one scratch row of scores, a running max and expf.
#include "../harness.h"

#include <math.h>

__attribute__((noinline)) void kernel(int n, int dim, const float *q,
                                      const float *k, const float *v,
                                      float *scores, float *out) {
  float scale = 1 / sqrtf(dim);
  for (int i = 0; i < n; i++) {
    float top = -INFINITY;
    for (int j = 0; j < n; j++) {
      float dot = 0;
      for (int d = 0; d < dim; d++)
        dot += q[i * dim + d] * k[j * dim + d];
      scores[j] = dot * scale;
      top = fmaxf(top, scores[j]);
    }
    float total = 0;
    for (int j = 0; j < n; j++) {
      scores[j] = expf(scores[j] - top);
      total += scores[j];
    }
    for (int d = 0; d < dim; d++) {
      float sum = 0;
      for (int j = 0; j < n; j++)
        sum += scores[j] * v[j * dim + d];
      out[i * dim + d] = sum / total;
    }
  }
}

int main(void) {
  size_t n = opaque(1200), dim = opaque(80);
  float *q = random_floats(n * dim), *k = random_floats(n * dim),
        *v = random_floats(n * dim);
  float *scores = alloc(n * sizeof *scores),
        *out = alloc(n * dim * sizeof *out);
  double t = now();
  kernel(n, dim, q, k, v, scores, out);
  t = now() - t;
  absorb(out, n * dim * sizeof *out);
  free(q);
  free(k);
  free(v);
  free(scores);
  free(out);
  report(t);
}
