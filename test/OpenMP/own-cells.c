// No variant writes a cell that the old loops leave alone, not even unchanged:
// it may be another thread's. Here such cells lie in pages that are read-only,
// or that cannot be touched at all.
// RUN: %compare %s %native --with=force --with='force verify'

#include "../Inputs/harness.h"

#include <sys/mman.h>
#include <unistd.h>

KERNEL void product(int m, int n, long row, const double *a, const double *b,
                    double *c) {
  // OPTIMIZED
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * row + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void columns(int m, int n, long row, const double *a, double *c) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 1; i < m; i++)
      c[i * row + j] = c[(i - 1) * row + j] * a[j * m + i];
}

// The guard never holds past the end of a row.
KERNEL void guarded(int m, int n, long row, const double *a, const double *b,
                    double *c) {
  // OPTIMIZED
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i * n + k] * b[k * n + j] > c[i * row + j])
          c[i * row + j] = a[i * n + k] * b[k * n + j];
}

static long Row;

// Rows whose first `n` cells end a page. The next page has this protection.
DRIVER static double *fenced(int m, int n, int protection) {
  double *c = mmap(0, m * Row * 8, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long i = 0; i < m * Row; i++)
    c[i] = i % Row < Row / 2 ? draw() / 2047.0 : 2;
  for (int i = 0; i < m; i++)
    mprotect(c + i * Row + Row / 2, Row * 4, protection);
  return c + Row / 2 - n;
}

DRIVER static void showRows(int m, int n, const double *c) {
  for (int i = 0; i < m; i++)
    show("row", c + i * Row, n * 8);
}

DRIVER int main(void) {
  Row = sysconf(_SC_PAGESIZE) / 4;
  FOR_SIZES(n) {
    int m = n + 2, more = n + 5;
    double *c = fenced(m, n, PROT_NONE);
    TRY(product(m, n, Row, doubles(m * n), doubles(n * n), c));
    TRY(columns(m, n, Row, doubles(m * n), c));
    showRows(m, n, c);
    c = fenced(m, n, PROT_READ);
    TRY(guarded(m, more, Row, doubles(m * more), doubles(more * more), c));
    showRows(m, more, c);
  }
}
