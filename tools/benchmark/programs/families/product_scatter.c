// A transposed convolution, which adds each input to a window of the output.
#include "../tracked.h"

__attribute__((noinline)) void
kernel(int channels, int n, int taps, const float (*in)[n][n],
       const float (*weight)[channels][taps][taps],
       float (*out)[n + taps][n + taps]) {
  for (int from = 0; from < channels; from++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        for (int to = 0; to < channels; to++)
          for (int dy = 0; dy < taps; dy++)
            for (int dx = 0; dx < taps; dx++)
              out[to][y + dy][x + dx] +=
                  in[from][y][x] * weight[from][to][dy][dx];
}

int main(void) {
  size_t channels = opaque(48), n = opaque(56), taps = opaque(5);
  void *in = floats(channels * n * n),
       *weight = floats(channels * channels * taps * taps),
       *out = floats(channels * (n + taps) * (n + taps));
  double t = now();
  kernel(channels, n, taps, in, weight, out);
  finish(t);
}
