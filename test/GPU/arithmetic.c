// Each operation that may be offloaded gives the host's bits.
// REQUIRES: llvm-20
// RUN: %on-gpu %s --with='target=gpu force'
// RUN: %assemble %t.0
// RUN: not grep -aE '[.](approx|full|ftz)[.]' %t.1
// The host's division and square root stay exact under this flag.
// RUN: %on-gpu %s -fapprox-func -fno-math-errno --with='target=gpu force'
// RUN: not grep -aE '[.](approx|full|ftz)[.]' %t.1
#include "../Inputs/harness.h"

#include <errno.h>
#include <math.h>

#define DEFINE_REAL(name, T)                                                   \
  KERNEL void name(int n, T s, T(*out)[n], const T *a, const int *k) {         \
    for (int i = 0; i < n; i++) {                                              \
      T x = (a[i] - (T)0.5) * s, y = (T)k[i] / 2;                              \
      out[0][i] = x * y + a[i];                                                \
      out[1][i] = __builtin_elementwise_fma(x, y, a[i]);                       \
      out[2][i] = __builtin_elementwise_copysign(y / x, -x);                   \
      out[3][i] = __builtin_elementwise_round(y) +                             \
                  __builtin_elementwise_roundeven(y) * 1024;                   \
      out[4][i] =                                                              \
          __builtin_elementwise_floor(x) * __builtin_elementwise_ceil(y) +     \
          __builtin_elementwise_trunc(x);                                      \
      out[5][i] = __builtin_elementwise_maximum(x, y) -                        \
                  __builtin_elementwise_minimum(x, a[i]);                      \
      out[6][i] = (T)((long)(x * 1000) + (unsigned)(a[i] * 4e9));              \
      out[7][i] = (T)((float)x * 1e-39f) + (isinf(x / y) ? 1 : 0);             \
    }                                                                          \
  }
// GPU
DEFINE_REAL(inFloat, float)
// GPU
DEFINE_REAL(inDouble, double)

// Its parameters are narrower than any that a kernel has.
KERNEL void integers(int n, signed char c, unsigned short h, _Bool flag,
                     long (*restrict out)[n], const int *a) {
  // GPU
  for (int i = 0; i < n; i++) {
    int x = a[i];
    unsigned u = (unsigned)x * 2654435761u;
    out[0][i] = x / (c | 1) + x % 7 + u / (h + 1u) + (long)u * u % 1000003;
    out[1][i] = __builtin_popcount(u) + __builtin_clz(u | 1) * 64 +
                __builtin_ctzl(u | 1L << 40) * 4096;
    out[2][i] = __builtin_bswap32(u) ^ __builtin_bitreverse64(u) ^
                __builtin_rotateleft32(u, x & 31);
    out[3][i] = (signed char)((signed char)x ^ c) + (x >> 3) + (u >> 5 & 63);
    out[4][i] = flag != (x > 9) ? abs(x) : (unsigned short)((short)x * h);
    out[5][i] = __builtin_elementwise_add_sat(u, u);
  }
}

KERNEL void bounded(int n, float *restrict out, const float *a) {
  // GPU
  for (int i = 0; i < n; i++) {
    out[i] = fmaxf((a[i] - 0.5f) * 0, 0);
    out[n + i] = fminf(a[i], 0.5f);
  }
}

KERNEL void roots(int n, double shift, double *out, const double *a) {
  // GPU
  for (int i = 0; i < n; i++) {
    double root = sqrt(a[i] - shift);
    out[i] = root == root ? root : -1;
  }
}

DRIVER int main(void) {
  TRY(inFloat(500, 77.7f, (void *)floats(4000), floats(500), ints(500)));
  TRY(inDouble(500, 77.7, (void *)doubles(4000), doubles(500), ints(500)));
  for (int flag = 0; flag < 2; flag++)
    TRY(integers(500, -77, 50000, flag, (void *)bytes(24000), ints(500)));
  TRY(bounded(300, floats(600), floats(300)));
  for (int round = 0; round < 3; round++) {
    double *out = doubles(300), *in = doubles(300);
    errno = EINTR;
    roots(300, round == 1 ? 0.01 : 0, out, in);
    printf("errno %d\n", errno);
    finish("roots");
  }
}
