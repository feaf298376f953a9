// Nests that only stream are left without a model. Their near relatives are not.

// REQUIRES: x86_64
// RUN: %cc -O3 -march=haswell -mllvm=-polyloom-budget=1 -c %s -o %t.o \
// RUN:   -Rpass-missed=polyloom -fno-caret-diagnostics 2>&1 | FileCheck %s

// The budget suffices for no model.
void combine(long n, float *c, const float *a, const float *b) {
  // CHECK: :[[@LINE+1]]:3: {{.*}} no schedule is expected to be faster
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] += a[i * n + j] * b[i * n + j + 1];
}

void down_columns(long n, float *c, const float *a) {
  // CHECK: :[[@LINE+1]]:3: {{.*}} -polyloom-budget
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] = a[j * n + i];
}

void one_row_again(long n, float *c, const float *a) {
  // CHECK: :[[@LINE+1]]:3: {{.*}} -polyloom-budget
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[j] += a[i * n + j];
}

void two_stages(long n, float *c, float *b, const float *a) {
  // CHECK: :[[@LINE+1]]:3: {{.*}} -polyloom-budget
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] + 1;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] = b[i * n + j] * 3;
}
