// A variant that gets no memory passes on to the next: the team to the serial
// variant, and that to the old loops.
// REQUIRES: openmp
// RUN: %compare %s -fopenmp -Wl,--wrap=malloc \
// RUN:   --with='force parallel num-threads=2 dispatch=false' | FileCheck %s
// CHECK: in product: optimized 2 runs {{.*}}, original 1 runs {{.*}}; failed: there is no memory x1; on threads x1{{$}}

#include "../Inputs/harness.h"

static volatile size_t limit = SIZE_MAX, requested;
void *__real_malloc(size_t);

DRIVER void *__wrap_malloc(size_t size) {
  requested = size;
  return size > limit ? NULL : __real_malloc(size);
}

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // THREADS
  // FALLBACK: there is no memory
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// Each run may have less than the one before it took.
DRIVER int main(void) {
  int n = 50;
  size_t allowed = SIZE_MAX;
  for (int run = 0; run < 3; run++) {
    double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
    limit = allowed;
    product(n, a, b, c);
    allowed = requested - 1;
    limit = SIZE_MAX;
    finish("product");
  }
}
