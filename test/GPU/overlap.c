// The arrays of a later kernel cross while an earlier one runs.
// RUN: env POLYLOOM_OPTIONS='target=gpu force' %gpu-cc %s -o %t
// RUN: clang -O3 %s -o %t.plain && %t.plain > %t.expected
// RUN: %python %S/counts.py 'copies_beside_kernels == 1' %t | diff %t.expected -
#include "../Inputs/harness.h"

KERNEL void twoSteps(int n, double *restrict sums, const double (*a)[n],
                     double (*restrict b)[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[j] += a[i][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] *= sums[i] - sums[j];
}

DRIVER int main(void) {
  int n = 90;
  TRY(twoSteps(n, doubles(n), (void *)doubles(n * n), (void *)doubles(n * n)));
}
