// Every edge of a register tile and of a cache block, for each element type.
// RUN: %compare %s %native -DT=double -DARRAY=doubles --with=force --with='force cache-sizes=1024,4096,16384'
// RUN: %compare %s %native -DT=float -DARRAY=floats --with=force --with='force vector-bits=512 vector-registers=32'
// RUN: %compare %s -DT=int -DARRAY=ints

#include "../Inputs/harness.h"

#ifndef T
#define T double
#define ARRAY doubles
#endif

KERNEL void product(int n, int m, int depth, const T *a, const T *b, T *c) {
  // OPTIMIZED: register-tiled, packed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < depth; k++)
        c[i * m + j] += a[i * depth + k] * b[k * m + j];
}

DRIVER static void run(int n, int m, int k) {
  printf("%d x %d x %d\n", n, m, k);
  product(n, m, k, ARRAY(n * k), ARRAY(k * m), ARRAY(n * m));
  finish("product");
}

DRIVER int main(void) {
  for (int n = 0; n < 21; n++)
    for (int m = 0; m < 21; m++)
      for (int k = 0; k < 21; k++)
        run(n, m, k);
  run(131, 67, 45);
  run(1, 2111, 7);
  run(517, 1, 33);
  run(13, 71, 1031);
}
