// The gradient of causal attention scores. Queries, keys and values lie side by
// side in one buffer, as do their gradients, and the head size is a quotient.
#include "../harness.h"

__attribute__((noinline)) void kernel(int tokens, int heads, int model,
                                      const float *qkv, const float *dscore,
                                      float *dqkv) {
  int size = model / heads, row = 3 * model;
  for (int h = 0; h < heads; h++)
    for (int i = 0; i < tokens; i++)
      for (int j = 0; j <= i; j++) {
        float g = dscore[(h * tokens + i) * tokens + j];
        for (int d = 0; d < size; d++) {
          dqkv[i * row + h * size + d] +=
              g * qkv[j * row + model + h * size + d];
          dqkv[j * row + model + h * size + d] +=
              g * qkv[i * row + h * size + d];
        }
      }
}

int main(void) {
  int tokens = opaque(512), heads = opaque(12), model = opaque(768);
  float *qkv = random_floats(tokens * 3 * model),
        *dscore = random_floats(heads * tokens * tokens);
  float *dqkv = alloc(4 * tokens * 3 * model);
  double t = now();
  for (int r = opaque(20); r > 0; r--)
    kernel(tokens, heads, model, qkv, dscore, dqkv);
  t = now() - t;
  absorb(dqkv, 4 * tokens * 3 * model);
  free(qkv);
  free(dscore);
  free(dqkv);
  report(t);
}
