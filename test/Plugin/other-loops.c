// A loop that is left alone is compiled as without the plugin, also where that
// takes knowing which globals have their address taken.
// RUN: %compare %s %native
// RUN: clang -O3 --target=x86_64-linux-gnu -mavx2 -mfma -c %s -o %t.o -Rpass=loop-vectorize 2>&1 | FileCheck %s
// RUN: %cc -O3 --target=x86_64-linux-gnu -mavx2 -mfma -c %s -o %t.o -mllvm -polyloom-force -Rpass=loop-vectorize 2>&1 | FileCheck %s
// REQUIRES: x86_64

#include "../Inputs/harness.h"

KERNEL void weigh(double *out, const double *in) {
  static const double table[] = {-0.231, -0.768, -0.667};
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  for (unsigned long i = 0; i < 240; i++)
    out[i] = __builtin_fabs(in[i]) + (double)(i + 3) * table[(unsigned)i % 3];
}

KERNEL void flip(int n, int *to, const int *from) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

DRIVER int main(void) {
  TRY(weigh(doubles(240), doubles(240)));
  TRY(flip(30, ints(900), ints(900)));
}
