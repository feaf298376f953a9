// Threads, signal handlers and children share the record of a nest, which may
// be in a shared library.
// REQUIRES: compiler-rt
// RUN: %compare %s %native -pthread --pins= --with=
// RUN: %compare %s %native -pthread -fsanitize=thread --pins= --with= \
// RUN:   --results-only
// RUN: %cc -O3 -shared -fPIC -Dmain=run %s -o %t.so
// RUN: echo 'int run(void); int main(void) { return run(); }' > %t.c
// RUN: clang %t.c %t.so -o %t.main && clang -O3 %s -o %t.alone
// RUN: %t.main > %t.shared && %t.alone | diff - %t.shared

#include "../Inputs/harness.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

KERNEL void project(long n, long m, const float *a, const float *x, float *y) {
  // OPTIMIZED
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      y[i] += a[i * m + j] * x[j];
}

enum { Threads = 4, Size = 100 };
static float *a, *x, *inHandler[Threads];
static _Thread_local long own;

DRIVER static void handle(int signal) {
  project(Size, Size, a, x, inHandler[own]);
}

DRIVER static void *work(void *y) {
  static long started;
  own = __atomic_fetch_add(&started, 1, __ATOMIC_RELAXED) % Threads;
  for (long run = 0; run < 2000; run++) {
    project(Size - run % 3 * 30, Size, a, x, y);
    if (run % 100 == 0)
      raise(SIGUSR1);
  }
  return NULL;
}

DRIVER int main(void) {
  a = floats((size_t)Size * Size), x = floats(Size);
  float *results[Threads];
  for (int i = 0; i < Threads; i++)
    inHandler[i] = floats(Size), results[i] = floats(Size);
  signal(SIGUSR1, handle);
  pthread_t threads[Threads];
  for (int i = 0; i < Threads; i++)
    pthread_create(&threads[i], NULL, work, results[i]);
  for (int i = 0; i < Threads; i++)
    pthread_join(threads[i], NULL);
  int status = 0;
  if (fork() > 0)
    wait(&status);
  work(results[0]);
  finish("project");
  return status;
}
