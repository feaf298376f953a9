// A function's annotation holds for its loops, wherever they are inlined.
// RUN: %compare %s --with= > %t.txt
// RUN: FileCheck %s < %t.txt
#include "../Inputs/harness.h"

#define OWN(options) __attribute__((annotate("polyloom: " options)))
#define PRODUCT                                                                \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      for (int k = 0; k < n; k++)                                              \
        c[i * n + j] += a[i * n + k] * b[k * n + j];

OWN("force") static inline void forced(int n, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    c[i] *= 3;
}

OWN("enable=false")
static inline void excluded(int n, double *c, const double *a, const double *b){
    // CHECK-DAG: own-options.c:[[@LINE+1]]:{{.*}} its options have enable=false
    PRODUCT}

OWN("register-tiling=false") OWN("force tile-sizes=8") static inline void tiled(
    int n, double *c, const double *a, const double *b){
    // CHECK-DAG: own-options.c:[[@LINE+2]]:{{.*}} in 'mixed': {{[a-z, ]*}}tiled [
    // OPTIMIZED: tiled
    PRODUCT}

KERNEL
    void mixed(int steps, int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: own-options.c:[[@LINE+1]]:{{.*}} comes from a function with other options
  for (int t = 0; t < steps; t++) {
    forced(n, c);
    excluded(n, c, a, b);
    tiled(n, c, a, b);
    // OPTIMIZED: register-tiled
    PRODUCT
  }
}

DRIVER int main(void) {
  int n = 90;
  TRY(mixed(2, n, doubles(n * n), doubles(n * n), doubles(n * n)));
}
