// 2,000 operations for each cell, whose results are summed in order.
#include "../harness.h"

#define AT(k) a[((k) & 15) * n + i]
#define MIX(k)                                                                 \
  p = (p - AT(k)) * (q + AT(k + 5)) * 0.25 + r * 0.125;                        \
  q = (q + AT(k + 3)) * (r - AT(k + 7)) * 0.25 - p * 0.125;                    \
  r = (r - p) * (AT(k + 1) + q) * 0.25 + AT(k + 9) * (k + 0.5) / 1024;
#define FIVE(k) MIX(k) MIX(k + 1) MIX(k + 2) MIX(k + 3) MIX(k + 4)
#define MANY(k) FIVE(k) FIVE(k + 5) FIVE(k + 10) FIVE(k + 15) FIVE(k + 20)

__attribute__((noinline)) double kernel(long n, const double *a) {
  double sum = 0;
  for (long i = 0; i < n; i++) {
    double p = AT(0), q = AT(1), r = AT(2);
    MANY(0) MANY(25) MANY(50) MANY(75) sum += p + q + r;
  }
  return sum;
}

int main(void) {
  long n = opaque(3000);
  double *a = random_doubles(16 * n), t = now();
  for (int r = opaque(50); r > 0; r--) {
    double sum = kernel(n + r % 2 - 1, a);
    absorb(&sum, sizeof sum);
  }
  report(now() - t);
  free(a);
}
