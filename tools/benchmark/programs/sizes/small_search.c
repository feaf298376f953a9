// Vector quantizer: the nearest of 48 code words for each 24-value frame, and a
// count of their uses. The search is short, and runs many times.
#include "../harness.h"

__attribute__((noinline)) void kernel(int frames, int words, int dim,
                                      const float *in, const float *book,
                                      int *code, int *uses) {
  for (int f = 0; f < frames; f++) {
    const float *v = in + (size_t)f * dim;
    float least = 1e30f;
    int pick = 0;
    for (int w = 0; w < words; w++) {
      float e = 0;
      for (int d = 0; d < dim; d++)
        e += (v[d] - book[w * dim + d]) * (v[d] - book[w * dim + d]);
      if (e < least)
        least = e, pick = w;
    }
    code[f] = pick;
    uses[pick]++;
  }
}

int main(void) {
  size_t frames = opaque(100000), words = opaque(48), dim = opaque(24);
  float *in = random_floats(frames * dim), *book = random_floats(words * dim);
  int *code = alloc(4 * frames), *uses = alloc(4 * words);
  double t = now();
  for (int r = opaque(10); r > 0; r--)
    kernel(frames, words, dim, in, book, code, uses);
  t = now() - t;
  absorb(code, 4 * frames);
  absorb(uses, 4 * words);
  free(in);
  free(book);
  free(code);
  free(uses);
  report(t);
}
