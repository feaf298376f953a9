// Out-of-place transposition of the size given as argument.
#include "../harness.h"

__attribute__((noinline)) void kernel(int n, const double *in, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[j * n + i] = in[i * n + j];
}

int main(int argc, char **argv) {
  size_t n = size_argument(argc, argv);
  // An element costs several times more once the arrays outgrow the caches.
  long calls = repetitions(n < 500 ? 7e7 : 1.5e7, n * (n + 2) + 8);
  double *in = random_doubles(n * n), *out = alloc(n * n * sizeof *out);
  double t = now();
  for (long r = 0; r < calls; r++)
    kernel(n, in, out);
  t = now() - t;
  absorb(out, n * n * sizeof *out);
  free(in);
  free(out);
  report(t);
}
