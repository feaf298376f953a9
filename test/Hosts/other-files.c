// A link-time optimizer shows a nest the routines of other files, inlined or not.
// REQUIRES: lld
// DEFINE: %{link} = %S/Inputs/lines.c %native -ffp-contract=off -fuse-ld=lld \
// DEFINE:   --reference=-fno-lto -Wl,--load-pass-plugin=%plugin,-mllvm,-inline-threshold=-1000
// RUN: %compare %s %{link} -flto=thin --with=
// RUN: %compare %s %{link} -flto --with=

#include "../Inputs/harness.h"

void eliminate(int n, const double *below, double *diagonal, double *right);
double settle(double x, double y);

KERNEL void solve(int n, const double *below, double *diagonal, double *right) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (int j = 0; j < n; j++)
    eliminate(n, below + j * n, diagonal + j * n, right + j * n);
}

KERNEL void mix(int n, double *a, const double *b) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = settle(a[i * n + j], b[j * n + i]);
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    double *a;
    TRY(solve(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(a = doubles(n * n + 1), solve(n, doubles(n * n), a, a + 1));
    TRY(mix(n, doubles(n * n), doubles(n * n)));
  }
}
