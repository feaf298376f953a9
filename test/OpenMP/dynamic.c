// Under schedule(dynamic), a thread claims several chunks before it runs them.
// REQUIRES: openmp
// RUN: env OMP_SCHEDULE=static,3 %compare %s -fopenmp --with=force --threads=1,3
// RUN: env OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive %t.0 2>&1 | FileCheck %s
// RUN: %cc -O3 -fopenmp -mllvm -polyloom-force -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR

#include "../Inputs/harness.h"

#include <omp.h>

// Its 512 chunks make far fewer runs.
// CHECK: in rows.omp_outlined{{.*}}: optimized {{[1-9][0-9]?}} runs
// IR-LABEL: define {{.*}} @rows.omp_outlined(
// IR: @__kmpc_bound_num_threads
KERNEL void rows(int m, int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// The same loop is begun again, and its last iteration leaves a value.
KERNEL void again(long m, long n, const double *a, double *c, double *out) {
  double last = 0;
#pragma omp parallel num_threads(3)
  for (int round = 0; round < 3; round++) {
#pragma omp for schedule(guided) collapse(2) lastprivate(last)
    for (long i = 0; i < m; i++)
      for (long j = 0; j < n; j++) {
        last = c[i * n + j];
        for (long k = 0; k < n; k++)
          c[i * n + j] += a[k * n + j];
      }
  }
  *out = last;
}

// Chunks that are not adjacent stay apart, and on the thread that claimed them.
KERNEL void apart(unsigned m, unsigned n, const double *a, double *sums) {
#pragma omp parallel num_threads(3)
  {
    double me = omp_get_thread_num() + 1;
#pragma omp for schedule(runtime)
    for (size_t i = 0; i < m; i++)
      for (size_t j = 0; j < n; j++)
        sums[i] += me * a[j * m + i];
  }
}

// IR-LABEL: define {{.*}} @in_order.omp_outlined(
// IR-NOT: @__kmpc_bound_num_threads
// IR: {{^}}}
KERNEL void in_order(int m, int n, const double *a, double *c, double *sum) {
#pragma omp parallel for schedule(dynamic) ordered
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[k * n + j];
#pragma omp ordered
    *sum += c[i * n];
  }
}

DRIVER int main(void) {
  TRY(rows(512, 200, doubles(512 * 200), doubles(200 * 200),
           doubles(512 * 200)));
  FOR_SIZES(m) {
    TRY(again(m, 33, doubles(33 * 33), doubles(m * 33), doubles(1)));
    TRY(apart(9 * m, 70, doubles(9 * m * 70), doubles(9 * m)));
    TRY(in_order(m, 20, doubles(400), doubles(m * 20), doubles(1)));
  }
}
