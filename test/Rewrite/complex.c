// The guard rules out the NaN path of complex products, or else the old loops
// take it.
// RUN: %compare %s %native
// RUN: %compare %s %native --with='force tile-sizes=4' --results-only

#include "../Inputs/harness.h"

#include <complex.h>
#include <math.h>

KERNEL void product(int n, double complex alpha, const double complex *a,
                    const double complex *b, double complex *c) {
  // OPTIMIZED: packed
  // FALLBACK: holds a huge number, an infinity or a NaN
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += alpha * a[i * n + k] * conj(b[k * n + j]);
}

// Each element is used once, so the path stays.
KERNEL void squares(int n, const float complex *a, float complex *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[j * n + i] = a[i * n + j] * a[i * n + j];
}

// The sign and payload of a NaN are not promised.
DRIVER static void run(int n, int where, double odd) {
  size_t count = (size_t)2 * n * n;
  double *a = doubles(count), *b = doubles(count), *c = doubles(count);
  double complex alpha = __builtin_complex(0.5, where == 2 ? odd : 0.25);
  if (n && where < 2)
    (where ? b : a)[count - 1] = (where ? b : a)[count - 2] = odd;
  product(n, alpha, (void *)a, (void *)b, (void *)c);
  for (size_t i = 0; i < count; i++)
    c[i] = isnan(c[i]) ? -1 : c[i];
  TRY(squares(n, (void *)floats(count), (void *)floats(count)));
}

DRIVER int main(void) {
  FOR_SIZES(n)
    for (int where = 0; where < 3; where++) {
      run(n, where, 1e90);
      run(n, where, 1.7e308);
      run(n, where, INFINITY);
      run(n, where, NAN);
    }
}
