// Floyd-Warshall with a test for missing edges.
#include "../tracked.h"

#include <limits.h>

__attribute__((noinline)) void kernel(int n, int (*d)[n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] != INT_MAX && d[k][j] != INT_MAX &&
            d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j];
}

int main(void) {
  size_t n = opaque(900);
  int *d = ints(n * n);
  for (size_t i = 0; i < n * n; i++)
    d[i] = d[i] < 300 ? d[i] : INT_MAX;
  double t = now();
  kernel(n, (void *)d);
  finish(t);
}
