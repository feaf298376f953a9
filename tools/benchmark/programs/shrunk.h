// Runs a program again and again, with its sizes divided by the argument.
// harness.h includes this in place of its own opaque() and report().
#ifndef POLYLOOM_BENCHMARK_SHRUNK_H
#define POLYLOOM_BENCHMARK_SHRUNK_H

static int divisor;
static double spent;

/// Small numbers are the widths of windows and the like, and stay.
static inline int opaque(int v) {
  volatile int x = v <= 32 ? v : v / divisor > 2 ? v / divisor : 2;
  return x;
}

static inline void report(double seconds) { spent += seconds; }

static void program(void);

int main(int argc, char **argv) {
  divisor = size_argument(argc, argv);
  double start = now();
  program();
  // Fast-math leaves the bits open.
#ifdef __FAST_MATH__
  digest = 0;
#endif
  uint64_t first = digest;
  long runs = 1;
  for (; now() < start + 0.1; runs++)
    program();
  printf("time %.12f\nhash %016llx\n", spent / (double)runs,
         (unsigned long long)first);
}

// The program's own `int main(void)` becomes program().
#define main(...)                                                              \
  unused;                                                                      \
  static void program(void)

#endif
