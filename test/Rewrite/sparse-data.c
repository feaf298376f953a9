// Unforced, a closure that passes over missing edges runs in its new version only
// if the graph has many.
// RUN: %compare %s %native --with=

#include "../Inputs/harness.h"

KERNEL void routes(int n, int (*d)[n]) {
  // OPTIMIZED: packed
  // FALLBACK: the data is sparse
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (d[i][k] < 9999)
        for (int j = 0; j < n; j++)
          if (d[i][k] + d[k][j] < d[i][j])
            d[i][j] = d[i][k] + d[k][j];
}

DRIVER int main(void) {
  enum { N = 500 };
  for (int edges = 10; edges < 1000; edges += 500) {
    int *d = ints(N * N);
    for (int i = 0; i < N * N; i++)
      d[i] = d[i] + 512 < edges ? d[i] + 513 : 9999;
    TRY(routes(N, (void *)d));
  }
}
