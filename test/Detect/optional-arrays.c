// Whether an array is null is a flag. Its address is no size.
// RUN: %compare %s --with=force

#include "../Inputs/harness.h"

// The pointers are loaded inside the nest, so LLVM leaves the test there.
typedef struct {
  float *sums, *out;
} Outputs;

KERNEL void gradient(int n, const float *x, const float *dy, Outputs *to) {
  // OPTIMIZED
  for (int o = 0; o < n; o++)
    for (int s = 0; s < n; s++) {
      if (to->sums)
        to->sums[o] += dy[s * n + o];
      for (int k = 0; k < n; k++)
        to->out[o * n + k] += x[s * n + k] * dy[s * n + o];
    }
}

// RUN: %t.0 2>&1 | FileCheck %s
// CHECK-NOT: too large
DRIVER int main(void) {
  FOR_SIZES(n)
    for (int wanted = 0; wanted < 2; wanted++) {
      Outputs to = {wanted ? floats(n) : 0, floats(n * n)};
      TRY(gradient(n, floats(n * n), floats(n * n), &to));
    }
}
