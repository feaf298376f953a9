#include "real.h"

KERNEL void product(int n, REAL *c, const REAL *a, const REAL *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// Takes the size, and how often to multiply.
DRIVER int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  for (int left = argc > 2 ? atoi(argv[2]) : 1; left > 0; left--)
    TRY(product(n, ARRAY(n * n), ARRAY(n * n), ARRAY(n * n)));
}
