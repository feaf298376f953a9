// Each refusal has a name, a place and a cause.
// RUN: %ir %s | %inspect='print<polyloom-detect>' 2>&1 | FileCheck %s --implicit-check-not=SCoP

#include <math.h>
#include <stdlib.h>

void report(double);

void call(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'call' at {{.*}}refusals.c:[[@LINE+1]]: OpaqueCall: it calls 'report'
      report(a[i * n + j]);
}

void assembly(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] += 1;
      // CHECK: 'assembly' at {{.*}}:[[@LINE+1]]: InlineAssembly:
      __asm__ volatile("" ::: "memory");
    }
}

void device(int n, volatile double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'device' at {{.*}}:[[@LINE+1]]: VolatileAccess:
      a[j * n + i] = 1;
}

void atomic(int n, _Atomic int *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'atomic' at {{.*}}:[[@LINE+1]]: AtomicAccess:
      a[j * n + i] += 1;
}

void strict(int n, double *a) {
#pragma STDC FENV_ACCESS ON
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'strict' at {{.*}}:[[@LINE+1]]: StrictFloatingPoint:
      a[j * n + i] /= 3;
}

void instruction(int n, unsigned long long *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'instruction' at {{.*}}:[[@LINE+1]]: UnsupportedInstruction: {{.*}}'readcyclecounter'
      a[j * n + i] = __builtin_readcyclecounter();
}

void jumps(int n, int side, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      static void *const targets[] = {&&add, &&scale};
      // CHECK: 'jumps' at {{.*}}refusals.c:{{[0-9]+}}: IrregularControlFlow: it has a computed goto
      goto *targets[(i + j + side) & 1];
    add:
      a[i * n + j] += 1;
    scale:
      a[j * n + i] *= 2;
    }
}

void search(int n, double *a) {
  // CHECK: 'search' at {{.*}}:[[@LINE+1]]: DataDependentExit:
  for (int i = 0; a[i * n] > 0; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] -= 1;
}

void doubling(int n, double *a) {
  // CHECK: 'doubling' at {{.*}}:[[@LINE+1]]: UncountableLoop:
  for (int i = 1; i < n; i *= 3)
    for (int j = 0; j < n; j++)
      a[i * n + j] += 1;
}

void checked(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      // CHECK: 'checked' at {{.*}}:[[@LINE+1]]: DataDependentCheck:
      if (a[j * n + i] < 0)
        abort();
      a[j * n + i] -= 1;
    }
}

struct Node {
  struct Node *next;
  double value;
};

void chased(int n, struct Node *p) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      // CHECK: 'chased' at {{.*}}:[[@LINE+1]]: UnknownBase:
      p->value += i;
      p = p->next;
    }
}

void scattered(int n, double *a, const double *b, const long *index) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'scattered' at {{.*}}:[[@LINE+1]]: UnboundedAccess: a subscript of 'a' {{.*}} restrict
      a[index[i * n + j]] += b[i * n + j];
}

void watches_errno(int n, double *a, int *seen, const int *error) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] = log(a[i * n + j]);
      // CHECK: 'watches_errno' at {{.*}}:[[@LINE+1]]: ErrnoAccess:
      seen[i * n + j] = *error;
    }
}

void always_fails(int n, double *a) {
  // CHECK: 'always_fails' at {{.*}}:[[@LINE+1]]: AlwaysViolated: the new loops would never run
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++) {
      if (i + j == 150)
        abort();
      a[j * n + i] += 1;
    }
}

void no_vectors(int n, double *a) {
  for (int i = 0; i < n; i++)
#pragma clang loop vectorize(disable)
    // CHECK: 'no_vectors' at {{.*}}:[[@LINE+1]]: DisabledByPragma: {{.*}} vectorization
    for (int j = 0; j < n; j++)
      a[j * n + i] += 1;
}

void no_jamming(int n, double *a) {
  for (int i = 0; i < n; i++)
#pragma nounroll_and_jam
    // CHECK: 'no_jamming' at {{.*}}:[[@LINE+1]]: DisabledByPragma: {{.*}} jamming
    for (int j = 0; j < n; j++)
      a[j * n + i] += 1;
}

void forced_sum(int n, const double *a, double *sums) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma clang loop vectorize(enable)
    // CHECK: 'forced_sum' at {{.*}}:[[@LINE+1]]: ForcedReduction:
    for (int j = 0; j < n; j++)
      sum += a[i * n + j];
    sums[i] = sum;
  }
}

#define LOOP(i) for (int i = 0; i < n; i++)

// clang-format off
void deep(int n, double *a) {
  // CHECK: 'deep' at {{.*}}:[[@LINE+1]]: Limit: it is more than 8 loops deep
  LOOP(i) LOOP(j) LOOP(k) LOOP(l) LOOP(m) LOOP(o) LOOP(p) LOOP(q) LOOP(r)
    report(a[i + j + k + l + m + o + p + q + r]);
}
// clang-format on
