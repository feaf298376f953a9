// New code calls nothing of the user's that has the name of a library function,
// and no malloc at all if the options forbid it.
// DEFINE: %{run} = %compare %s -w --results-only
// DEFINE: %{packed} = FileCheck %s --check-prefix=PACKED
// DEFINE: %{unpacked} = FileCheck %s --implicit-check-not=packed
// RUN: %{run} | %{packed}
// RUN: %{run} -static | %{packed}
// RUN: %{run} -DNAME=free | %{unpacked}
// RUN: %{run} -DNAME=malloc | %{unpacked}
// RUN: %{run} -DNAME=free -DFUNCTION | %{unpacked}
// RUN: %{run} -DNAME=malloc -DFUNCTION | %{unpacked}
// RUN: %{run} -DNAME=dprintf -DFUNCTION --with='force profile' | FileCheck %s --check-prefix=SILENT
// RUN: %if openmp %{ %{run} -DNAME=getpid -fopenmp --with='force parallel' | %{packed} %}
// CHECK: in 'product': {{.*}}register-tiled
// PACKED: in 'product': {{.*}}packed
// SILENT: reporting on it at run time needs the C library

// RUN: %{run} --with='force heap=false parallel target=gpu' | %{unpacked}
// RUN: env POLYLOOM_OPTIONS='force heap=false parallel' %cc -O3 -c %inputs/two-nests.c -o %t.o
// RUN: llvm-nm --undefined-only %t.o | count 0

// A static link has the heap too.
// RUN: %compare %s -static

int printf(const char *, ...);

#ifndef NAME
#define NAME other
#endif
#ifdef FUNCTION
static int calls;
__attribute__((noinline)) static int NAME(int step) { return calls += step; }
#define COUNT(step) NAME(step)
#else
static volatile int NAME;
#define COUNT(step) (NAME += (step))
#endif

enum { Side = 120 };
static double a[Side][Side], b[Side][Side], c[Side][Side];

__attribute__((noinline)) void product(int n) {
  // OPTIMIZED: packed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < Side * Side; i++) {
    a[i % Side][i / Side] = i % 13;
    b[i / Side][i % Side] = i % 7;
  }
  COUNT(1);
  product(Side);
  printf("%d %a\n", COUNT(2), c[5][7]);
}
