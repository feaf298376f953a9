// Local alignment with affine gaps, in rolling rows, and its best score.
#include "../harness.h"

static inline int larger(int a, int b) { return a > b ? a : b; }

__attribute__((noinline)) int kernel(int n, int m, const uint8_t *query,
                                     const uint8_t *target, int *score,
                                     int *gap) {
  int best = 0;
  for (int j = 0; j < m; j++)
    score[j] = gap[j] = 0;
  for (int i = 0; i < n; i++) {
    int corner = 0, left = 0, across = 0;
    for (int j = 0; j < m; j++) {
      across = larger(across - 1, left - 4);
      gap[j] = larger(gap[j] - 1, score[j] - 4);
      int here = corner + (query[i] == target[j] ? 2 : -3);
      corner = score[j];
      score[j] = left = larger(larger(here, 0), larger(across, gap[j]));
      best = larger(best, left);
    }
  }
  return best;
}

int main(void) {
  int n = opaque(800), m = opaque(1500);
  uint8_t *query = random_bytes(n), *target = random_bytes(m);
  int *rows = alloc(2 * sizeof *rows * m);
  for (int i = 0; i < n; i++)
    query[i] %= 4;
  for (int j = 0; j < m; j++)
    target[j] %= 4;
  double t = now();
  for (int r = opaque(100); r > 0; r--) {
    query[r] = r % 4;
    int best = kernel(n, m, query, target, rows, rows + m);
    absorb(&best, sizeof best);
  }
  report(now() - t);
  free(query), free(target), free(rows);
}
