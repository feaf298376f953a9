// Each loop that could matter has a remark, which says what holds it back.
// RUN: %cc -O3 -g -c %s -o %t.o -Rpass=polyloom -Rpass-missed=polyloom -mllvm -polyloom-dispatch=false 2>&1 | FileCheck %s --implicit-check-not=remark
// REQUIRES: x86_64

void say(long);

void recurrence(long n, double *a) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} bound by latency, since the dependence on {{.*}} keeps the loop over j in order
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      *a = *a * *a + (double)(i ^ j);
}

void stream(long n, float *a, const float *b) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} it passes once over its arrays, which LLVM does as well
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] += b[i * n + j];
}

void singles(long n, float *a) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} it is a single loop
  for (long i = 0; i < n; i++)
    a[i] *= 2;
  for (long i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: remark: {{.*}} it calls 'say'
    say(i);
  for (long i = 0; i < (n & 15); i++)
    a[i] += 2;
}
