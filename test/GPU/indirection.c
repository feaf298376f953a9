// Cells that tables or conditions choose get a thread each, like any others.
// RUN: %on-gpu %s %native --with='target=gpu force'
// RUN: %assemble %t.0
#include "../Inputs/harness.h"

#include <sys/mman.h>
#include <unistd.h>

KERNEL void gather(int n, float *out, const float *in, const int *from) {
  // GPU
  for (int i = 0; i < n; i++)
    out[i] = in[from[i]] * 2;
}

KERNEL void neighbours(int n, double *out, const double *in, const int *north,
                       const int *west) {
  // GPU
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = in[north[i] * n + j] - in[i * n + west[j]] / 3;
}

// Rows are independent, though the cells of one may coincide.
KERNEL void scatter(int n, int *out, const int *in, const int *to) {
  // GPU
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + to[j]] = in[i * n + j];
}

// The table is shorter than its index allows.
KERNEL void look(int n, short *restrict out, const short *table,
                 const unsigned char *in) {
  // GPU
  for (int i = 0; i < n; i++)
    out[i] = table[in[i]];
}

KERNEL void upwind(int n, float *out, const float *in, const float *wind) {
  // GPU
  for (int i = 0; i < n; i++)
    out[i] = wind[i] * (wind[i] > 0.5f ? in[i] : in[i + 1]);
}

KERNEL void guarded(int n, float *out, const float *in, const int *wanted) {
  // GPU
  for (int i = 0; i < n; i++)
    if (wanted[i] > 0)
      out[i] = in[i];
}

KERNEL void escape(int n, int *count, const float *start) {
  // GPU
  for (int i = 0; i < n; i++) {
    int k = 0;
    for (float z = start[i]; k < 50 && z < 4; k++)
      z = z * z + start[i];
    count[i] = k;
  }
}

DRIVER static int *indices(int count, int low, int below) {
  int *cells = ints(count);
  for (int i = 0; i < count; i++)
    cells[i] = low + draw() % below;
  return cells;
}

/// So many bytes, right before a page that cannot be touched.
DRIVER static void *atEnd(size_t count) {
  size_t page = sysconf(_SC_PAGESIZE);
  char *start = mmap(0, 2 * page, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + page, page, PROT_NONE))
    abort();
  for (size_t i = 0; i < page; i++)
    start[i] = (char)(draw() & 63);
  return start + page - count;
}

DRIVER int main(void) {
  FOR_SIZES(size) {
    int n = size + 1, all = n * n;
    TRY(gather(all, floats(all), floats(all + 9) + 9, indices(all, -9, all)));
    TRY(neighbours(n, doubles(all), doubles(all), indices(n, 0, n),
                   indices(n, 0, n)));
    TRY(scatter(n, ints(all), ints(all), indices(n, 0, n)));
    TRY(look(n, (void *)bytes(2 * n), atEnd(2 * 64), atEnd(n)));
    TRY(upwind(all, floats(all), floats(all + 1), floats(all)));
    int *wanted = ints(2 * n);
    for (int i = n; i < 2 * n; i++)
      wanted[i] = 0;
    TRY(guarded(2 * n, floats(2 * n), atEnd(4 * n), wanted));
    TRY(escape(all, ints(all), floats(all)));
  }
}
