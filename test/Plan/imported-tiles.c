// A product gets register tiles and packing inside the tiles of a JScop file.
// Without tiles, its loops stay as they are written.
// RUN: rm -rf %t.d && mkdir %t.d
// DEFINE: %{set} = %python %S/../Plugin/Inputs/schedule.py %t.d/product___loop0---loop2.jscop
// DEFINE: %{print} = %ir %s | %inspect='print<polyloom-schedule>' -polyloom-import -polyloom-jscop-dir=%t.d 2>&1
// RUN: env 'POLYLOOM_OPTIONS=export jscop-dir=%t.d' %cc -O3 -c %s -o %t.o
//
// RUN: %{set} 'S0[i, j, k] -> [floor(j/64), floor(k/48), floor(i/32), i, j, k]'
// RUN: %{print} | FileCheck %s --check-prefix=TILED
// RUN: %compare %s --with='import jscop-dir=%t.d' | FileCheck %s --check-prefix=PACKED
// RUN: %if openmp %{ %compare %s -fopenmp --with='import force only-func=product parallel num-threads=3 jscop-dir=%t.d' | FileCheck %s --check-prefixes=PACKED,TEAM %}
// TILED:      loop {S0: j} by 64
// TILED-NEXT:   loop {S0: k} by 48
// TILED-NEXT:     loop {S0: i} by 32
// TILED-NEXT:       contraction S0
// PACKED: in 'product': imported, {{.*}}register-tiled, vectorized, packed
// TEAM:   in product: {{.*}}on threads
//
// RUN: %{set} 'S0[i, j, k] -> [j, k, i]'
// RUN: %{print} | FileCheck %s --check-prefix=PLAIN
// PLAIN:      loop {S0: j}
// PLAIN-NEXT:   loop {S0: k}
// PLAIN-NEXT:     loop {S0: i}
// PLAIN-NEXT:       statement S0

#include "../Inputs/harness.h"

KERNEL void product(long n, const double *restrict a, const double *restrict b,
                    double *restrict c) {
  // OPTIMIZED: imported
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  long n = 150;
  TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
}
