// Each part takes much of the time, however fast the machine is.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FOR_A_WHILE                                                            \
  for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)

__attribute__((noinline)) void product(int n, double *c, const double *a,
                                       const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

__attribute__((noinline)) void squared(int n, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

__attribute__((noinline)) void poll(int n, volatile int *flag) {
  for (int i = 0; i < n; i++)
    *flag += i; // <b>
}

__attribute__((noinline)) void unused(int n, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[j * n + i] += a[j * n + i];
#ifdef CHANGED
  puts("changed");
#endif
}

int main(int argc, char **argv) {
  int n = 99 + argc, flag = 0;
  double *a = calloc(n * n, sizeof *a), *c = calloc(n * n, sizeof *c);
#ifdef COUNTED
  for (int round = 0; round < 20; round++)
    product(n, c, a, a);
#else
  FOR_A_WHILE product(n, c, a, a);
  FOR_A_WHILE squared(n, c, c);
  FOR_A_WHILE poll(1000 * n, &flag);
#endif
  puts("done");
  return argc > 2;
}
