// Arrays stay on the device from one routine to the next, and over a time loop.
// RUN: %on-gpu %s %native --with=target=gpu
// RUN: env POLYLOOM_GPU_TRACE=1 %t.1 2>&1 > /dev/null | grep -v launch \
// RUN:   | FileCheck %s
#include "../Inputs/harness.h"

#include <math.h>

#define INSIDE                                                                 \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)

KERNEL void across(int n, double *flux, const double *u) {
  INSIDE flux[i * n + j] = u[i * n + j + 1] - u[i * n + j - 1];
}

KERNEL void down(int n, double *flux, const double *u) {
  INSIDE flux[i * n + j] = u[(i + 1) * n + j] - u[(i - 1) * n + j];
}

KERNEL void advance(int n, double dt, double *u, const double *fx,
                    const double *fy) {
  INSIDE u[i * n + j] += dt * (fx[i * n + j + 1] - fx[i * n + j - 1] +
                               fy[(i + 1) * n + j] - fy[(i - 1) * n + j]);
}

// CHECK-LABEL: in simulate: begin
// CHECK-NEXT: copy in u:
// CHECK-NEXT: copy in fx:
// Of this one, only the first and the last row are read before they are written.
// CHECK-NEXT: copy in fy: 544 bytes
// CHECK-NEXT: copy in fy: 544 bytes
// CHECK-NEXT: copy out u:
// CHECK-NEXT: copy out fx:
// CHECK-NEXT: copy out fy:
// CHECK-NEXT: in simulate: end
KERNEL void simulate(int steps, int n, double *u, double *fx, double *fy) {
  // GPU
  for (int t = 0; t < steps; t++) {
    across(n, fx, u);
    down(n, fy, u);
    advance(n, 0.1, u, fx, fy);
  }
}

// The host looks at the data after each step, but not between the routines.
// CHECK-NEXT: in watch: begin
// CHECK-COUNT-4: copy in
// CHECK-COUNT-3: copy out
// CHECK-NEXT: in watch: end
// CHECK-NEXT: in watch: begin
// CHECK: in watch: end
KERNEL void watch(int steps, int n, double dt, double *u, double *fx,
                  double *fy) {
  for (int t = 0; t < steps; t++) {
    across(n, fx, u);
    down(n, fy, u);
    advance(n, dt, u, fx, fy);
    printf("%a\n", u[n + 1]);
  }
}

KERNEL void damp(int n, double *u) { INSIDE u[i * n + j] = exp(-u[i * n + j]); }

// One routine cannot be offloaded, so the other goes by itself.
// CHECK-NEXT: in across: begin
// CHECK: in across: end
// CHECK-NOT: begin
KERNEL void mixed(int steps, int n, double *u, double *fx) {
  for (int t = 0; t < steps; t++) {
    across(n, fx, u);
    damp(n, u);
  }
}

DRIVER int main(void) {
  int n = 70, all = n * n;
  TRY(simulate(25, n, doubles(all), doubles(all), doubles(all)));
  TRY(watch(2, n, 0.1, doubles(all), doubles(all), doubles(all)));
  TRY(mixed(1, n, doubles(all), doubles(all)));
}
