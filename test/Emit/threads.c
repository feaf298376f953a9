// Two threads with small stacks run the same nest at once.
// RUN: %compare %s %native -pthread

#include "../Inputs/harness.h"

#include <pthread.h>

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED: packed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

struct Job {
  int n;
  double *a, *b, *c;
};
static pthread_barrier_t start;

DRIVER static void *work(void *argument) {
  struct Job *job = argument;
  pthread_barrier_wait(&start);
  for (int round = 0; round < 100; round++)
    product(job->n, job->a, job->b, job->c);
  return NULL;
}

DRIVER int main(void) {
  pthread_t threads[2];
  struct Job jobs[2];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  pthread_barrier_init(&start, NULL, 2);
  for (int t = 0; t < 2; t++) {
    int n = 90 + t;
    jobs[t] = (struct Job){n, doubles(n * n), doubles(n * n), doubles(n * n)};
    if (pthread_create(&threads[t], &small, work, &jobs[t]))
      return 1;
  }
  for (int t = 0; t < 2; t++)
    pthread_join(threads[t], NULL);
  finish("product");
}
