// Timing overrules the model, for each class of sizes. The clock is made up:
// the plan that packs its operands takes a long time to get its memory.
// RUN: %cc -O3 -g %native -mllvm=-polyloom-profile %s -o %t \
// RUN:   -Wl,--wrap=malloc,--wrap=clock_gettime
// RUN: %t 2>&1 > %t.timed | FileCheck %s --check-prefix=TIMED
// TIMED: in product: optimized
// TIMED-DAG: in product: sizes 128-255 x 128-255 x 128-255: model 1, winner {{[02]}}; variant 0 (original) {{.*}}; variant 1 ({{.*}}packed{{.*}}) {{[1-9][0-9]?}} runs
// TIMED-DAG: in product: sizes 256-511 round x 32-63 x 32-63: model
//
// RUN: env POLYLOOM_VARIANT=original %t 2>&1 > %t.original \
// RUN:   | FileCheck %s --check-prefix=ORIGINAL
// ORIGINAL: optimized 0 runs {{.*}} failed: timing or POLYLOOM_VARIANT has chosen them
// ORIGINAL: model 1, winner 0; variant 0 (original) 400 runs
// RUN: env POLYLOOM_VARIANT=model %t 2>&1 > %t.model \
// RUN:   | FileCheck %s --check-prefix=MODEL
// RUN: env POLYLOOM_VARIANT=9 %t 2>&1 > %t.absent \
// RUN:   | FileCheck %s --check-prefix=MODEL
// MODEL: model 1, winner 1; variant 0 (original) 0 runs {{.*}}packed{{.*}}) 400 runs
// RUN: diff %t.timed %t.original && diff %t.timed %t.model
//
// Each of these leaves timing out.
// DEFINE: %{lacks} = | not grep readcyclecounter
// DEFINE: %{ir} = %cc -O3 %native -S -emit-llvm %s -o -
// RUN: %{ir} | grep readcyclecounter
// RUN: %{ir} -mllvm=-polyloom-adapt=false %{lacks}
// RUN: %{ir} -mllvm=-polyloom-force %{lacks}
// RUN: %{ir} -mllvm=-polyloom-verify %{lacks}
// RUN: %{ir} -ffast-math %{lacks}
// RUN: %{ir} -ffreestanding %{lacks}

#include "../Inputs/harness.h"

#include <time.h>

static long now;
void *__real_malloc(size_t);

DRIVER void *__wrap_malloc(size_t size) {
  now += 50000000;
  return __real_malloc(size);
}

DRIVER int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
  now += 1000000;
  *time = (struct timespec){now / 1000000000, now % 1000000000};
  return 0;
}

KERNEL void product(long l, long m, long n, const double *a, const double *b,
                    double *c) {
  for (long i = 0; i < l; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < n; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

DRIVER int main(void) {
  int n = 250;
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  for (int run = 0; run < 400; run++) {
    product(130, 250, 130, a, b, c);
    product(256, 40, 33, a, b, c);
  }
  finish("product");
}
