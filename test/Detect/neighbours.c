// A condition on data picks one of two neighbours. Only that one is read: the
// other may lie in a page that cannot be touched.
// RUN: %compare %s %native --with=adapt=false --with=force
// RUN: %compare %s --with=force

#include "../Inputs/harness.h"

#include <sys/mman.h>
#include <unistd.h>

KERNEL void flux(int m, int n, const double *u, const double *q, double *f) {
  // OPTIMIZED
  for (int i = 1; i < m - 1; i++)
    for (int j = 0; j < n; j++) {
      int near = u[i * n + j] > 0.5 ? i : i - 1;
      int far = u[i * n + j] > 0.5 ? i + 1 : i;
      f[i * n + j] = (q[near * n + j] - q[far * n + j]) / u[i * n + j];
    }
}

KERNEL void inward(int m, int n, const float *u, const float *q, float *f) {
  // OPTIMIZED
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      f[i * n + j] = q[j + (u[i * n + j] > 0.5f)] / (u[i * n + j] + 1) /
                     (u[i * n + j] + 2);
}

DRIVER int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  char *two = mmap(0, 2 * page, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(two + page, page, PROT_NONE);
  for (int n = 1; n < 600; n = n < 5 ? n + 1 : 2 * n - 1) {
    int m = 70;
    TRY(flux(m, n, doubles(m * n), doubles(m * n), doubles(m * n)));
    float *q = (float *)(two + page) - n, *u = floats(m * n);
    for (int j = 0; j < n; j++)
      q[j] = (float)draw();
    for (int i = 0; i < m; i++)
      u[i * n + n - 1] = 0;
    TRY(inward(m, n, u, q, floats(m * n)));
  }
}
