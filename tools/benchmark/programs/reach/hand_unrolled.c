// A matched filter, unrolled by hand for a scalar processor: four shifts and
// four taps at a time, with the samples kept in variables that take turns.
#include "../harness.h"

__attribute__((noinline)) void kernel(int shifts, int len, const float *pattern,
                                      const float *signal, float *match) {
  int s = 0;
  for (; s + 4 <= shifts; s += 4) {
    const float *p = signal + s;
    float m0 = 0, m1 = 0, m2 = 0, m3 = 0;
    float a = p[0], b = p[1], c = p[2], d, v;
    int i = 0;
    for (; i + 4 <= len; i += 4) {
      v = pattern[i], d = p[i + 3];
      m0 += v * a, m1 += v * b, m2 += v * c, m3 += v * d;
      v = pattern[i + 1], a = p[i + 4];
      m0 += v * b, m1 += v * c, m2 += v * d, m3 += v * a;
      v = pattern[i + 2], b = p[i + 5];
      m0 += v * c, m1 += v * d, m2 += v * a, m3 += v * b;
      v = pattern[i + 3], c = p[i + 6];
      m0 += v * d, m1 += v * a, m2 += v * b, m3 += v * c;
    }
    if (i < len) {
      v = pattern[i], d = p[i + 3], i++;
      m0 += v * a, m1 += v * b, m2 += v * c, m3 += v * d;
    }
    if (i < len) {
      v = pattern[i], a = p[i + 3], i++;
      m0 += v * b, m1 += v * c, m2 += v * d, m3 += v * a;
    }
    if (i < len) {
      v = pattern[i], b = p[i + 3];
      m0 += v * c, m1 += v * d, m2 += v * a, m3 += v * b;
    }
    match[s] = m0, match[s + 1] = m1, match[s + 2] = m2, match[s + 3] = m3;
  }
  for (; s < shifts; s++) {
    float m = 0;
    for (int i = 0; i < len; i++)
      m += pattern[i] * signal[s + i];
    match[s] = m;
  }
}

int main(void) {
  int shifts = opaque(770), len = opaque(480), blocks = opaque(5000),
      hop = opaque(160);
  float *pattern = random_floats(len),
        *signal = random_floats(blocks * hop + shifts + len),
        *match = alloc(4 * blocks * shifts);
  double t = now();
  for (int b = 0; b < blocks; b++)
    kernel(shifts, len, pattern, signal + b * hop, match + b * shifts);
  t = now() - t;
  absorb(match, 4 * blocks * shifts);
  free(pattern);
  free(signal);
  free(match);
  report(t);
}
