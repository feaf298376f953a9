// Both interfaces, both libraries and every schedule give the same bits.

// DEFINE: %{run} = %compare %s --threads=1,3
// RUN: %{run} -fopenmp --with='force parallel omp-backend=llvm' \
// RUN:   --with='force parallel omp-backend=llvm omp-schedule=dynamic' \
// RUN:   --with='force parallel omp-backend=llvm omp-schedule=guided omp-chunk=3'
// RUN: env OMP_SCHEDULE=dynamic,2 %{run} -fopenmp \
// RUN:   --with='force parallel omp-schedule=runtime' \
// RUN:   --with='force parallel omp-schedule=runtime omp-backend=llvm'
// RUN: env OMP_SCHEDULE=static,1 %{run} -l:libgomp.so.1 \
// RUN:   --with='force parallel omp-chunk=5' \
// RUN:   --with='force parallel omp-schedule=dynamic' \
// RUN:   --with='force parallel omp-schedule=guided' \
// RUN:   --with='force parallel omp-schedule=runtime'

// The option outranks OMP_NUM_THREADS, and the runtime may give fewer threads.
// RUN: env POLYLOOM_OPTIONS='force parallel num-threads=3' \
// RUN:   %cc -O3 %s -fopenmp -o %t
// RUN: env OMP_NUM_THREADS=1 OMP_DISPLAY_AFFINITY=true \
// RUN:   OMP_AFFINITY_FORMAT='team of %%N' %t 2>&1 | grep 'team of 3'
// RUN: %t > %t.full
// RUN: env OMP_THREAD_LIMIT=2 %t | diff - %t.full

// DEFINE: %{symbols} = %cc -O3 %s -S -emit-llvm -o - | FileCheck %s
// RUN: env POLYLOOM_OPTIONS=force %{symbols} --check-prefix=SERIAL
// RUN: env POLYLOOM_OPTIONS="parallel dispatch=false" %{symbols} \
// RUN:   --check-prefix=GNU
// RUN: env POLYLOOM_OPTIONS='parallel omp-backend=llvm' %{symbols} \
// RUN:   --check-prefix=LLVM
// RUN: %ir %s | %opt -passes='polyloom-openmp<force;dispatch=false>' -S \
// RUN:   | FileCheck %s --check-prefix=GNU
// RUN: env POLYLOOM_OPTIONS='force parallel' %cc -O3 -ffreestanding %s -S \
// RUN:   -emit-llvm -o - 2> %t.err | FileCheck %s --check-prefix=SERIAL
// RUN: grep 'warning: .*-polyloom-parallel needs a hosted build' %t.err

// SERIAL-NOT: {{GOMP_|__kmpc_|omp_get|omp_in}}
// SERIAL: @relax.polyloom
// SERIAL-NOT: {{GOMP_|__kmpc_|omp_get|omp_in}}
// One region holds all time steps.
// GNU-NOT: __kmpc_
// GNU: call void @GOMP_parallel({{.*}}@relax.polyloom.thread,
// GNU-NOT: {{__kmpc_|polyloom\.thread\.?[0-9]}}
// LLVM-NOT: GOMP_
// LLVM: @__kmpc_fork_call(
// LLVM-NOT: GOMP_
#include "../Inputs/harness.h"

KERNEL void relax(int steps, int n, double (*a)[n], double (*b)[n]) {
  // THREADS
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++)
        b[i][j] = a[i][j] / 3 + a[j][i];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = b[n - 1 - i][j] / 2;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    size_t cells = (size_t)n * n;
    TRY(relax(3, n, (void *)doubles(cells), (void *)doubles(cells)));
  }
}
