// The guard reads no slot of a table that the source may not have.
// RUN: %compare %s | FileCheck %s

#include "../Inputs/harness.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

KERNEL void below(int n, double *out, double **h, const char *open) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double here = h[i][j];
      if (open[i * n + j])
        // CHECK-DAG: :[[@LINE+1]]:{{.*}}row pointer only under a condition
        here -= h[i + 1][j];
      out[i * n + j] = here;
    }
}

KERNEL void above(int n, double *out, double **h, const char *open) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double here = h[i][j];
      if (open[i * n + j])
        // CHECK-DAG: :[[@LINE+1]]:{{.*}}row pointer only under a condition
        here -= h[i - 1][j];
      out[i * n + j] = here;
    }
}

KERNEL void between(int n, double *out, double **h, const char *open) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n - 1; i++) {
      double here = h[i - 1][j] + h[i + 1][j];
      if (open[i * n + j])
        here -= h[i][j];
      out[i * n + j] = here;
    }
}

// A table that begins or ends at an unmapped page.
DRIVER static double **table(int n, int at_end) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages =
      mmap(0, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED ||
      mprotect(pages + page, page, PROT_READ | PROT_WRITE))
    abort();
  double **rows = (double **)(pages + (at_end ? 2 : 1) * page) - at_end * n;
  for (int i = 0; i < n; i++)
    rows[i] = doubles(n);
  return rows;
}

DRIVER static char *open_but_for(int n, int row) {
  char *open = (char *)bytes(n * n);
  memset(open + row * n, 0, n);
  return open;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(below(n, doubles(n * n), table(n, 1), open_but_for(n, n - 1)));
    TRY(above(n, doubles(n * n), table(n, 0), open_but_for(n, 0)));
    TRY(between(n, doubles(n * n), table(n, 1), open_but_for(n, 0)));
  }
}
