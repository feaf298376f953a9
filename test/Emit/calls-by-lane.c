// A math function is called for each lane that runs, and for no other; the rest
// of the body is in vectors.
// RUN: %compare %s %native --with=adapt=false --with=force

#include "../Inputs/harness.h"

#include <errno.h>
#include <math.h>

KERNEL void rates(int n, const float *t, const float *wanted, float *rate) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++)
    if (wanted[i] > 0.05f) {
      float k = expf(t[i] / (t[i] + 1) / (wanted[i] + 2) * t[i]);
      rate[i] = k / (k + 1) / (k + 2) / (k + 3) / (k + 4) / (t[i] + 5) /
                (t[i] + 6) / (t[i] + 7);
    }
}

DRIVER int main(void) {
  for (int n = 1; n < 3000; n = n < 5 ? n + 1 : 2 * n - 1)
    for (int overflows = 0; overflows < 2; overflows++) {
      float *t = floats(n), *wanted = floats(n);
      t[n / 2] = 1000;
      wanted[n / 2] = (float)overflows;
      errno = 0;
      rates(n, t, wanted, floats(n));
      TRY(printf("errno %d\n", errno));
    }
}
