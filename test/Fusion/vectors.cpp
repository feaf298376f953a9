// Vectors that only carry values between nests are never made, but a length
// that is too great still throws, and a call of operator new by name is made.
// RUN: %compare %s --with=force --with='force verify'

#include "../Inputs/harness.h"

#include <stdexcept>
#include <vector>

static long Calls;

void *operator new(size_t size) {
  Calls++;
  return malloc(size + 1);
}
void operator delete(void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }

KERNEL void slopes(long room, long n, const double *x, double *y) {
  // OPTIMIZED: inlined
  std::vector<double> slope(room);
  for (long i = 1; i < n - 1; i++)
    slope[i] = x[i + 1] - x[i - 1];
  for (long i = 0; i < n; i++)
    y[i] = slope[i] * x[i];
}

KERNEL void named(long n, const double *x, double *y) {
  auto *square = static_cast<double *>(operator new(n * sizeof(double)));
  for (long i = 0; i < n; i++)
    square[i] = x[i] * x[i];
  for (long i = 0; i < n; i++)
    y[i] = square[n - 1 - i] + 1;
  operator delete(square);
}

DRIVER int main() {
  FOR_SIZES(n) {
    TRY(slopes(n, n, doubles(n), doubles(n)));
    try {
      slopes(-1, n, doubles(n), doubles(n));
    } catch (const std::length_error &) {
      finish("too long");
    }
    Calls = 0;
    TRY(named(n, doubles(n), doubles(n)));
    printf("%ld calls\n", Calls);
  }
}
