// Levenshtein distance with one scratch row and a carried diagonal value.
#include "../harness.h"

static int min(int a, int b) { return a < b ? a : b; }

__attribute__((noinline)) int kernel(const char *a, int m, const char *b, int n,
                                     int *row) {
  for (int j = 0; j <= n; j++)
    row[j] = j;
  for (int i = 1; i <= m; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int above = row[j];
      row[j] =
          min(min(above, row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
      diagonal = above;
    }
  }
  return row[n];
}

int main(void) {
  int m = opaque(8000), n = opaque(9000);
  char *a = alloc(m), *b = alloc(n);
  int *row = alloc((n + 1) * sizeof *row);
  for (int i = 0; i < m; i++)
    a[i] = "ACGT"[next() >> 22];
  for (int j = 0; j < n; j++)
    b[j] = "ACGT"[next() >> 22];
  double t = now();
  int distance = kernel(a, m, b, n, row);
  t = now() - t;
  absorb(&distance, sizeof distance);
  absorb(row, (n + 1) * sizeof *row);
  free(a);
  free(b);
  free(row);
  report(t);
}
