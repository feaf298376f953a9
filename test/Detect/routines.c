// Loops that call a routine which the inliner has left.
// RUN: %compare %s %native -mllvm -inline-threshold=-100000 --with=force \
// RUN:   | FileCheck %s
// The old loops keep their calls.
// RUN: env POLYLOOM_OPTIONS='force only-func=rows' %cc -O3 %s -S \
// RUN:   -mllvm -inline-threshold=-100000 -emit-llvm -o - \
// RUN:   | FileCheck %s --check-prefix=OLD --implicit-check-not=polyloom.inlined
// In a shared library, another body may take the place of an exported one.
// RUN: %cc -O3 %s -mllvm -inline-threshold=-100000 -fPIC -c -o %t.o \
// RUN:   -mllvm -polyloom-force -Rpass-missed=polyloom -DEXPORTED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PIC

#include "../Inputs/harness.h"

#include <math.h>

#ifndef EXPORTED
static
#endif
    void smooth(double *p, int n, long step, double c) {
  double last = *p; // NOLINT(clang-analyzer-core.uninitialized.Assign)
  for (int i = 0; i < n; i++)
    p[i * step] = last = p[i * step] + c * last;
}

// OLD-LABEL: define {{.*}} @rows(
// OLD: call {{.*}} @rows.polyloom(
// OLD: call {{.*}} @smooth(
KERNEL void rows(int n, double c, double *a) {
  // PIC: routines.c:[[@LINE+3]]:{{.*}} it calls 'smooth'
  // OPTIMIZED
  for (int y = 0; y < n; y++)
    smooth(a + y * n, n, 1, c);
}

#ifndef EXPORTED
KERNEL void columns(int n, double *a) {
  // OPTIMIZED
  for (int x = 0; x < n; x++)
    smooth(a + x, n, n, 0.3);
}

// The routine returns a value, has a local array, and calls another.
static double energy(const double *p, int n) {
  double copy[80], sum = 0;
  for (int i = 0; i < n; i++)
    copy[i] = p[i];
  smooth(copy, n, 1, p[0]);
  for (int i = 0; i < n; i++)
    sum += copy[i] * p[i];
  return sum;
}

KERNEL void energies(int n, const double *a, double *out) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (int y = 0; y < n; y++)
    out[y] = energy(a + y * n, n);
}

static void filter(double *p, int n, int kind) {
  double last = 1;
  if (kind == 1)
    for (int i = 0; i < n; i++)
      p[i] = last = p[i] - last;
  else if (kind == 2)
    for (int i = n - 1; i >= 0; i--)
      p[i] = last = p[i] / last;
  else
    for (int i = 0; i < n && p[i] < 0.9; i++)
      p[i] = 0;
}

// Each case is a nest of its own, and the last has no model.
KERNEL void cases(int n, int kind, double *a) {
  // OPTIMIZED
  // FALLBACK: a routine takes other loops
  for (int y = 0; y < n; y++)
    filter(a + y * n, n, kind);
}

// It multiplies at run time what would be folded in the caller.
static void shift(double *p, int n, double a, double b) {
  for (int i = 0; i < n; i++)
    // CHECK-DAG: routines.c:[[@LINE+1]]:{{.*}} not optimized: the factors
    p[i] = a * b + p[i];
}

KERNEL void constants(int n, double *a) {
  for (int y = 0; y < n; y++)
    shift(a + y * n, n, 0.1, 0.7);
  shift(a, n, a[0], a[1]);
}

// So it does with the entries of a table.
static void scale(double *p, int n, const double *c) {
  for (int i = 0; i < n; i++)
    // CHECK-DAG: routines.c:[[@LINE+1]]:{{.*}} not optimized: the factors
    p[i] = c[0] * c[1] + p[i];
}

KERNEL void tables(int n, double *a) {
  static const double Factors[] = {0.1, 0.7};
  for (int y = 0; y < n; y++)
    scale(a + y * n, n, Factors);
  scale(a, n, a + n);
}

__attribute__((weak)) void replaceable(double *p, int n) {
  for (int i = 1; i < n; i++)
    p[i] += p[i - 1];
}

__attribute__((noinline)) static void pinned(double *p, int n) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < i; j++)
      p[i] += p[j];
}

#ifdef __x86_64__
__attribute__((target("no-fma,no-sse4.2")))
#else
__attribute__((noinline))
#endif
static void unfused(double *p, int n) {
  for (int i = 1; i < n; i++)
    p[i] += 0.3 * p[i - 1];
}

KERNEL void refused(int n, double *a) {
  // CHECK-DAG: routines.c:[[@LINE+3]]:{{.*}} it calls 'replaceable'
  for (int t = 0; t < 2 * n; t++)
    for (int y = 0; y < n; y++)
      replaceable(a + y * n, n);
  // CHECK-DAG: routines.c:[[@LINE+3]]:{{.*}} it calls 'pinned'
  for (int t = 0; t < 2 * n; t++)
    for (int y = 0; y < n; y++)
      pinned(a + y * n, n);
  // CHECK-DAG: routines.c:[[@LINE+2]]:{{.*}} it calls 'unfused'
  for (int y = 0; y < n; y++)
    unfused(a + y * n, n);
}

// The loop after the call uses its result, and is modelled without it.
static int width(const int *p, int n) {
  int count = 0;
  for (int i = 0; i < n; i++)
    count += p[i] > 0;
  return count / 2 + 1;
}

KERNEL void after(int n, const int *marks, double *a) {
  for (int y = 0; y < n; y++) {
    int m = width(marks + y * n, n);
    // OPTIMIZED
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++)
        a[j * n + i] += y;
  }
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    double *a;
    TRY(rows(n, 0.7, doubles(n * n)));
    TRY(columns(n, doubles(n * n)));
    TRY(energies(n, doubles(n * n), doubles(n)));
    TRY(a = doubles(n * n), energies(n, a, a));
    for (int kind = 0; kind < 4; kind++)
      TRY(cases(n, kind, doubles(n * n)));
    TRY(constants(n, doubles(n * n + 2)));
    TRY(tables(n, doubles(n * n + 3)));
    TRY(refused(n % 8, doubles(64)));
    TRY(after(n, ints(n * n), doubles(n * n)));
  }
}
#endif
