// Scores product-quantized vectors: each of 16 code bytes picks an entry from
// its own table.
#include "../harness.h"

__attribute__((noinline)) void kernel(int count, int parts,
                                      float *restrict score,
                                      const uint8_t *restrict code,
                                      const float *restrict table) {
  for (int v = 0; v < count; v++) {
    float distance = 0;
    for (int p = 0; p < parts; p++)
      distance += table[256 * p + code[v * parts + p]];
    score[v] = distance;
  }
}

int main(void) {
  size_t count = opaque(10000), parts = opaque(16);
  uint8_t *code = alloc(count * parts);
  float *table = alloc(1024 * parts), *score = alloc(4 * count);
  for (size_t i = 0; i < count * parts; i++)
    code[i] = next() >> 8;
  for (size_t i = 0; i < 256 * parts; i++)
    table[i] = next() / 16777216.f;
  double t = now();
  for (int r = opaque(3000); r > 0; r--)
    kernel(count, parts, score, code, table);
  t = now() - t;
  absorb(score, 4 * count);
  report(t);
  free(code);
  free(table);
  free(score);
}
