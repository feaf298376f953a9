// The slopes of a cubic spline along each row, with a scratch row from the
// caller.
#include "../harness.h"

__attribute__((noinline)) void kernel(int rows, int n, const double *gap,
                                      const double *value, double *slope,
                                      double *work) {
  for (int r = 0; r < rows; r++) {
    const double *h = gap + (long)r * n, *y = value + (long)r * n;
    double *s = slope + (long)r * n;
    work[0] = s[0] = 0;
    for (int k = 1; k < n; k++) {
      double pivot = 4 + h[k] - h[k - 1] * work[k - 1];
      work[k] = h[k] / pivot;
      s[k] = (3 * (y[k] - y[k - 1]) - h[k - 1] * s[k - 1]) / pivot;
    }
    for (int k = n - 2; k >= 0; k--)
      s[k] -= work[k] * s[k + 1];
  }
}

int main(void) {
  int rows = opaque(300), n = opaque(120);
  size_t cells = (size_t)rows * n;
  double *gap = random_doubles(cells), *value = random_doubles(cells);
  double *slope = random_doubles(cells), *work = random_doubles(n);
  double t = now();
  for (int r = opaque(1000); r > 0; r--)
    kernel(rows, n, gap, value, slope, work);
  t = now() - t;
  absorb(slope, cells * sizeof *slope);
  absorb(work, n * sizeof *work);
  free(gap), free(value), free(slope), free(work);
  report(t);
}
