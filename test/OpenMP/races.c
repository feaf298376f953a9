// ThreadSanitizer finds no race in the generated code. Archer tells it about
// the barriers of libomp.

// UNSUPPORTED: conda
// REQUIRES: x86_64, compiler-rt
// DEFINE: %{run} = env TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
// DEFINE:   OMP_TOOL_LIBRARIES=%archer \
// DEFINE:   %compare --threads=3 --results-only -fopenmp -fsanitize=thread
// RUN: %{run} %S/sharing.c --with='force parallel omp-backend=llvm'
// RUN: %{run} %S/reductions.c --with='force parallel omp-schedule=dynamic'
// RUN: %{run} %s --with='force parallel'

// It does find one when the check for overlap is left out.
// RUN: not %{run} %s --with='force parallel unsafe-skip-check=alias' 2>&1 \
// RUN:   | grep 'ThreadSanitizer: data race'
#include "../Inputs/harness.h"

KERNEL void halve(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] / 2;
}

DRIVER int main(void) {
  double *data = doubles(1100);
  TRY(halve(1000, data, data + 100));
}
