// One thread runs a nest again and again, while another forks children that run
// it too.

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Side = 64, Children = 60 };
static float in[Side * Side], out[2][Side * Side];
static atomic_int stop;
static volatile long side = Side;

__attribute__((noinline)) void flip(long n, float *to, const float *from) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      to[i * n + j] = 2 * from[j * n + i];
}

static void *work(void *unused) {
  while (!stop)
    flip(side, out[0], in);
  return unused;
}

static int child_fails(void) {
  if (!fork()) {
    alarm(20);
    out[1][Side] = 0;
    flip(side, out[1], in);
    _exit(out[1][Side] != 6);
  }
  int status = 0;
  wait(&status);
  return status != 0;
}

int main(void) {
  in[1] = 3;
  int failed = child_fails();
  flip(side, out[1], in);
  failed += child_fails();
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  for (int i = 0; i < Children && !failed; i++)
    failed += child_fails();
  stop = 1;
  pthread_join(thread, NULL);
  printf("%d failed\n", failed);
}
