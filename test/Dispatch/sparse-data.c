// Unforced, a closure that passes over missing edges runs in its new version only
// if the graph has many.
// RUN: %compare %s %native %if x86_64 %{ -mtune=znver3 %} --with=
//
// The team and the serial variant share one sampling of the data, which is known
// by its first step. It follows the guard.
// RUN: %ir %s | opt -passes='thinlto-pre-link<O3>' \
// RUN:   | %opt -passes='polyloom<parallel>' -S -o %t.ll
// RUN: grep -w 27146 %t.ll | count 1
// RUN: %python %S/Inputs/paths.py routes.polyloom guard=1099511627776 probe=27146 \
// RUN:   team='call.*@GOMP_parallel' < %t.ll | FileCheck %s --match-full-lines
// CHECK: entry -> guard
// CHECK-NEXT: guard -> probe return
// CHECK-NEXT: probe -> team return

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
