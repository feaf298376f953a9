// Bodies with many statements and many arrays.
// RUN: %compare %s %native

#include "../Inputs/harness.h"

enum { Fields = 36 };
typedef struct {
  float *f[Fields];
} Model;

#define FOUR(F, k) F(k) F(k + 1) F(k + 2) F(k + 3)
#define SIXTEEN(F, k) FOUR(F, k) FOUR(F, k + 4) FOUR(F, k + 8) FOUR(F, k + 12)
#define AT(k, i, j) fields.f[(k) % Fields][(i) * m + (j)]

// Each value is stored, and used by the next. The loops are the wrong way round.
KERNEL void chain(long n, long m, Model fields) {
#define LINK(k) AT(k + 1, i, j) = v = v * 0.7f + AT(7 * (k) + 3, i, j);
  // OPTIMIZED: interchanged
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      float v = AT(0, i, j);
      SIXTEEN(LINK, 0) SIXTEEN(LINK, 16) SIXTEEN(LINK, 32) SIXTEEN(LINK, 48)
    }
}

// LLVM would need too many checks to vectorize this.
#define RELAX(k)                                                               \
  AT((k) % 20, i, j) =                                                         \
      0.5f * AT((k) % 20, i, j) +                                              \
      0.25f * (AT(20 + (k) % 15, i, j + 1) - AT(20 + (k) % 13, i - 1, j));
KERNEL void crowded(long n, long m, Model fields) {
  // OPTIMIZED
  // FALLBACK: overlap
  for (long i = 1; i < n; i++)
    for (long j = 0; j < m - 1; j++) {
      SIXTEEN(RELAX, 0)
    }
}

// One recurrence does not hold up the statements around it.
KERNEL void mixed(long n, long m, Model fields) {
  // OPTIMIZED: vectorized, ordered
  for (long i = 1; i < n; i++)
    for (long j = 1; j < m - 1; j++) {
      SIXTEEN(RELAX, 0)
      SIXTEEN(RELAX, 16) AT(35, i, j) += 0.5f * AT(35, i, j - 1);
      SIXTEEN(RELAX, 32)
    }
}

// LLVM drops all but the last store to each array, which leaves few statements
// with huge expressions.
KERNEL void merged(long n, long m, float *restrict a, float *restrict b,
                   const float *restrict c) {
#define MIX(k)                                                                 \
  a[i * m + j] = 0.5f * a[i * m + j] + b[i * m + j] * c[i * m + j + (k) % 3];  \
  b[i * m + j] = 0.25f * b[i * m + j] - a[i * m + j] / (k + 3);
  // OPTIMIZED: interchanged
  for (long j = 0; j < m - 2; j++)
    for (long i = 0; i < n; i++) {
      SIXTEEN(MIX, 0);
      SIXTEEN(MIX, 16);
      SIXTEEN(MIX, 32);
      SIXTEEN(MIX, 48);
      SIXTEEN(MIX, 64);
      SIXTEEN(MIX, 80);
      SIXTEEN(MIX, 96);
      SIXTEEN(MIX, 112);
    }
}

DRIVER static Model model(int cells, int shared) {
  Model made;
  for (int k = 0; k < Fields; k++)
    made.f[k] = shared && k == 21 ? made.f[1] : floats(cells);
  return made;
}

DRIVER int main(void) {
  for (int n = 0; n < 200; n = 3 * n + 1) {
    TRY(chain(n, n + 5, model(n * (n + 5), 0)));
    TRY(crowded(n, n + 5, model(n * (n + 5), 0)));
    TRY(crowded(n, n + 5, model(n * (n + 5), 1)));
    TRY(merged(n, n, floats(n * n), floats(n * n), floats(n * n)));
    TRY(mixed(n, n + 5, model(n * (n + 5), 0)));
  }
}
