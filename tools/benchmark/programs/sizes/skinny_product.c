// A bank of 24 filters over overlapping frames of a long recording: a large
// product with one narrow side.
#include "../harness.h"

__attribute__((noinline)) void kernel(int samples, int size, int hop, int bands,
                                      const float *signal, const float *filters,
                                      float *power) {
  hop = 160;
  for (int start = 0; start + size <= samples; start += hop)
    for (int b = 0; b < bands; b++) {
      float v = 0;
      for (int i = 0; i < size; i++)
        v += signal[start + i] * filters[b * size + i];
      power[start / hop * bands + b] = v * v;
    }
}

int main(void) {
  size_t samples = opaque(16000 * 600), size = opaque(400), hop = opaque(160),
         bands = opaque(24);
  int frames = (samples - size) / hop + 1;
  float *signal = random_floats(samples),
        *filters = random_floats(bands * size),
        *power = alloc(4 * frames * bands);
  double t = now();
  kernel(samples, size, hop, bands, signal, filters, power);
  t = now() - t;
  absorb(power, 4 * frames * bands);
  free(signal);
  free(filters);
  free(power);
  report(t);
}
