#include "real.h"

KERNEL void relax(int steps, int n, REAL (*a)[n], REAL (*b)[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4;
  }
}

// Takes the size and the steps.
DRIVER int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  TRY(relax(atoi(argv[2]), n, (void *)ARRAY(n * n), (void *)ARRAY(n * n)));
}
