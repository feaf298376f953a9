// Lanes call the routines of -fveclib= only where the call allows other bits.
// REQUIRES: x86_64
// DEFINE: %{library} = -fveclib=libmvec -fno-math-errno
// RUN: %compare %s %{library} -fapprox-func -lmvec
// RUN: %cc -O3 %{library} -fapprox-func -S %s -o - | FileCheck %s
// CHECK-LABEL: {{^}}decay.polyloom
// CHECK: call{{.*}}_ZGVbN2v_exp
// RUN: %cc -O3 -fno-math-errno -fapprox-func -S %s -o - | FileCheck %s --check-prefix=SCALAR
// SCALAR-NOT: _ZGV

#include "../Inputs/harness.h"

#include <math.h>

KERNEL void decay(int n, int steps, const double *a, double *b) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    double x = a[i];
    for (int step = 0; step < steps; step++)
      x = exp(-x) / (1 + a[i] * x);
    b[i] = x;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    double *b = doubles(n);
    decay(n, 9, doubles(n), b);
    for (int i = 0; i < n; i++)
      printf("%.8f\n", b[i]);
  }
}
