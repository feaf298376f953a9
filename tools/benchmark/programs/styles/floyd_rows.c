// Floyd-Warshall shortest paths on int** rows, with a conditional store.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, int **dist) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (dist[i][k] + dist[k][j] < dist[i][j])
          dist[i][j] = dist[i][k] + dist[k][j];
}

int main(void) {
  int n = opaque(700);
  int **dist = alloc(n * sizeof *dist);
  for (int i = 0; i < n; i++) {
    dist[i] = alloc(n * sizeof **dist);
    for (int j = 0; j < n; j++)
      dist[i][j] = i == j ? 0 : 1 + (int)(1000 * unit());
  }
  double t = now();
  kernel(n, dist);
  t = now() - t;
  for (int i = 0; i < n; i++) {
    absorb(dist[i], n * sizeof **dist);
    free(dist[i]);
  }
  free(dist);
  report(t);
}
