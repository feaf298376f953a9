// The row of b comes out as a division on which isl would spend minutes, unseen
// by any budget.
// RUN: %compare %s --with=force --results-only | FileCheck %s

#include "../Inputs/harness.h"

struct Window {
  int first, shift;
};

KERNEL void rows(int n, int m, int (*a)[n], int (*b)[m], const int (*c)[n],
                 const struct Window *w) {
  // CHECK: index arithmetic is too large
  for (int kk = 0; kk < 37; kk += 8)
    for (int ii = 0; ii < 8; ii += 5)
      for (int j = w->first; j <= w->first + 3 - 1; j++)
        for (int k = kk; k < kk + 8; k++)
          for (int i = (ii + 5 < 8 ? ii + 5 : 8) - 1; i >= ii; i -= 7)
            a[i][j - w->first] +=
                b[(unsigned char)(i + w->shift)][k] * c[k][j - w->first];
}

DRIVER int main(void) {
  struct Window w = {3, 250};
  TRY(rows(3, 40, (void *)ints(24), (void *)ints(10240), (void *)ints(120),
           &w));
}
