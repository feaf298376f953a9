// omp_get_thread_num may be the user's stub, or belong to another runtime than
// the one that started the team. Workers do not ask it.

// UNSUPPORTED: conda
// DEFINE: %{run} = %compare %s --threads=2,3,7
// RUN: %{run} -DSTUBS -l:libomp.so.5 --with='force parallel' --with='force parallel omp-backend=llvm'
// RUN: %{run} -DSTUBS -l:libgomp.so.1 --with='force parallel' --with='force parallel omp-schedule=dynamic'
// RUN: %{run} -Wl,--no-as-needed -l:libgomp.so.1 -l:libomp.so.5 --with='force parallel omp-backend=llvm'
// RUN: env OMP_THREAD_LIMIT=2 %{run} -DSTUBS -l:libgomp.so.1 --with='force parallel num-threads=5'

#include "../Inputs/harness.h"

#ifdef STUBS
int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }
#endif

KERNEL void product(int n, const double *a, const double *b, double *c) {
  // THREADS
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

DRIVER int main(void) {
  FOR_SIZES(n)
    TRY(product(n, doubles(n * n), doubles(n * n), doubles(n * n)));
}
