// Nests that stay on the CPU, each with its reason.
// RUN: env POLYLOOM_OPTIONS='target=gpu gpu-libdevice=%t.missing' %cc -O3 -g \
// RUN:   -fno-math-errno -Rpass-missed=polyloom -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS \
// RUN:   --implicit-check-not=polyloom_gpu
// SYMBOLS: chase
#include <math.h>

#define EACH                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)

void chase(int n, float (*restrict a)[n], const float *b, int (*c)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} which elements of b it reads depends on the data
  EACH a[i][j] = b[c[i][j] * c[i][j]];
}

double serial(int n, double (*a)[n]) {
  double sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} its main statement has no parallel loop
  EACH sum += a[i][j];
  return sum;
}

void inexact(int n, double (*a)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} the GPU's 'exp' gives other bits; -fapprox-func
  EACH a[i][j] = exp(a[i][j]);
}

#pragma float_control(push)
#pragma float_control(precise, off)
void approximate(int n, double (*a)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'exp' needs CUDA's libdevice, which is not at
  EACH a[i][j] = exp(a[i][j]);
}
#pragma float_control(pop)

void modulo(int n, double (*a)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} no exact floating-point remainder
  EACH a[i][j] = fmod(a[i][j], 3);
}

__attribute__((const)) int outside(int);
void call(int n, int (*a)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} it calls 'outside', which has no exact form
  EACH a[i][j] = outside(a[i][j]);
}

void wide(int n, __int128 (*a)[n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} kernels cannot have the type 'i128'
  EACH a[i][j] *= 3;
}

void tiny(float (*a)[64]) {
  const int n = 61;
  // CHECK: :[[@LINE+1]]:{{.*}} it is too small; -polyloom-force
  EACH a[i][j] *= 3;
}
