// Direct NCHW convolution with zero padding tested per tap, bias and ReLU.
#include "../harness.h"

__attribute__((noinline)) void kernel(int N, int C, int H, int W, int F, int R,
                                      int pad, const float *in, const float *wt,
                                      const float *bias, float *out) {
  for (int n = 0; n < N; n++)
    for (int f = 0; f < F; f++)
      for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
          float s = bias[f];
          for (int c = 0; c < C; c++)
            for (int r = 0; r < R; r++)
              for (int q = 0; q < R; q++) {
                int iy = y + r - pad, ix = x + q - pad;
                if (iy >= 0 && iy < H && ix >= 0 && ix < W)
                  s += in[((n * C + c) * H + iy) * W + ix] *
                       wt[((f * C + c) * R + r) * R + q];
              }
          out[((n * F + f) * H + y) * W + x] = s > 0 ? s : 0;
        }
}

int main(void) {
  int N = opaque(3), C = opaque(64), H = opaque(56), W = opaque(56),
      F = opaque(64), R = opaque(3);
  int ni = N * C * H * W, nw = F * C * R * R, no = N * F * H * W;
  float *in = alloc(4 * ni), *wt = alloc(4 * nw), *bias = alloc(4 * F),
        *out = alloc(4 * no);
  for (int i = 0; i < ni; i++)
    in[i] = unit();
  for (int i = 0; i < nw; i++)
    wt[i] = unit() - 0.5;
  for (int i = 0; i < F; i++)
    bias[i] = unit();
  double t = now();
  kernel(N, C, H, W, F, R, opaque(1), in, wt, bias, out);
  t = now() - t;
  absorb(out, 4 * no);
  free(in);
  free(wt);
  free(bias);
  free(out);
  report(t);
}
