// FIR filter in DSP style: bumped pointers and count-down loops.
#include "../harness.h"

__attribute__((noinline)) void kernel(const float *in, float *out, size_t count,
                                      const float *taps, size_t ntaps) {
  while (count--) {
    const float *x = in++, *h = taps + ntaps;
    float acc = 0;
    while (h != taps)
      acc += *x++ * *--h;
    *out++ = acc;
  }
}

int main(void) {
  size_t count = opaque(1200000), ntaps = opaque(255);
  float *in = random_floats(count + ntaps), *taps = random_floats(ntaps),
        *out = alloc(count * sizeof *out);
  double t = now();
  kernel(in, out, count, taps, ntaps);
  t = now() - t;
  absorb(out, count * sizeof *out);
  free(in);
  free(taps);
  free(out);
  report(t);
}
