// Scratch memory is bounded, is freed, may be refused, and leaves errno alone.
// RUN: %compare %s -Wl,--wrap=malloc,--wrap=free --with='force cache-sizes=1024,4096,16384'

#include "../Inputs/harness.h"

#include <errno.h>

static volatile size_t limit = SIZE_MAX;
static volatile int blocks;
void *__real_malloc(size_t);
void __real_free(void *);

DRIVER void *__wrap_malloc(size_t size) {
  errno = ENOMEM;
  if (size > limit)
    return NULL;
  blocks++;
  return __real_malloc(size);
}

DRIVER void __wrap_free(void *block) {
  errno = EINVAL;
  blocks -= block != NULL;
  __real_free(block);
}

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED: packed
  // FALLBACK: there is no memory x1
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER static void run(int n, size_t allowed) {
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  limit = allowed;
  errno = EINTR;
  product(n, a, b, c);
  printf("errno %d, %d blocks\n", errno, blocks);
  limit = SIZE_MAX;
  finish("product");
}

DRIVER int main(void) {
  run(40, SIZE_MAX);
  run(40, 0);
  // A tenth of one operand is enough.
  run(400, 400 * 400 * sizeof(double) / 10);
}
