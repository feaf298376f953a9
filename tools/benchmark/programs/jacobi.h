// The 2-D Jacobi stencil of the sweep and large suites; `steps` is even.
#ifndef POLYLOOM_BENCHMARK_JACOBI_H
#define POLYLOOM_BENCHMARK_JACOBI_H

__attribute__((noinline)) void kernel(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps / 2; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] +
                               a[i * n + j - 1] + a[i * n + j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = 0.25 * (b[(i - 1) * n + j] + b[(i + 1) * n + j] +
                               b[i * n + j - 1] + b[i * n + j + 1]);
  }
}

#endif
