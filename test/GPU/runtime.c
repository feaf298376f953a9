// The runtime among threads, and beside a program's own use of CUDA.
// RUN: env POLYLOOM_OPTIONS='target=gpu profile' %gpu-cc %s -pthread -o %t

// RUN: env STAND_IN_REPORT=1 %t again 2>&1 | FileCheck %s --check-prefix=AGAIN
// AGAIN-DAG: on the GPU: optimized 20 runs
// AGAIN-DAG: 1 modules, 2 allocations, 20 launches

// RUN: env STAND_IN_REPORT=1 %t threads 2>&1 \
// RUN:   | FileCheck %s --check-prefix=THREADS
// THREADS: 1 modules, {{[2-8]}} allocations, 80 launches

// RUN: env STAND_IN_REPORT=1 %t reset 2>&1 | FileCheck %s --check-prefix=RESET
// RESET: 3 modules, 6 allocations, 60 launches

// RUN: env STAND_IN_REPORT=1 %t rounding 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROUNDING
// ROUNDING: running on the CPU: this thread has changed its floating-point mode
// ROUNDING: 20 launches

// Programs can see the interface, and nothing else.
// RUN: llvm-readelf -s %runtime | grep 'GLOBAL DEFAULT *[0-9]' \
// RUN:   | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=GLOBAL
// SYMBOLS-COUNT-10: GLOBAL {{.*}} polyloom_{{gpu|opencl}}_
#include "../Inputs/harness.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <string.h>

enum { N = 70 };

KERNEL void divide(int n, double (*a)[n], double (*b)[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = b[j][i] / 7;
}

DRIVER static void *work(void *seed) {
  double a[N][N], b[N][N];
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < N * N; i++)
      b[i / N][i % N] = (double)(intptr_t)seed * i + round;
    errno = EINTR;
    divide(N, a, b);
    assert(errno == EINTR);
    for (int i = 0; i < N * N; i++)
      assert(a[i / N][i % N] == b[i % N][i / N] / 7);
  }
  return NULL;
}

DRIVER static void resetBetweenRuns(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
  int (*current)(void **) = dlsym(driver, "cuCtxGetCurrent");
  int (*reset)(int) = dlsym(driver, "cuDevicePrimaryCtxReset_v2");
  int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
  work((void *)1);
  current(&context);
  assert(!context);
  reset(0);
  work((void *)2);
  reset(0);
  retain(&context, 0);
  work((void *)3);
}

DRIVER int main(int argc, char **argv) {
  assert(argc == 2);
  if (strcmp(argv[1], "threads") == 0) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], NULL, work, &threads[i]);
    for (int i = 0; i < 4; i++)
      pthread_join(threads[i], NULL);
  } else if (strcmp(argv[1], "reset") == 0) {
    resetBetweenRuns();
  } else {
    work((void *)1);
  }
  if (strcmp(argv[1], "rounding") == 0) {
    fesetround(FE_UPWARD);
    work((void *)1);
  }
}
