// One branch changes what the condition read; the other must still not run.
// RUN: %compare %s --with=force --with='force scheduler=none'

#include "../Inputs/harness.h"

KERNEL void in_memory(int n, int *a, int *b) {
  // OPTIMIZED
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[i * n + j] > 0)
        a[i * n + j] = -b[j * n + i] * b[j * n + i];
      else
        b[j * n + i] = 7;
      if (b[j * n + i] & 1)
        a[i * n + j] += 3;
      else
        b[j * n + i] += 1;
    }
}

KERNEL void in_scalar(int n, int *a, int *b) {
  // OPTIMIZED
  for (int j = 0; j < n; j++) {
    int state = j;
    for (int i = 0; i < n; i++) {
      if (state & 1) {
        state += a[i * n + j];
        a[i * n + j] = state;
      } else {
        state ^= b[i * n + j];
        b[i * n + j] = state + 1;
      }
    }
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY(in_memory(n, ints(n * n), ints(n * n)));
    TRY(in_scalar(n, ints(n * n), ints(n * n)));
  }
}
