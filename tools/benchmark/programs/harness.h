// Inputs, timing and the time/hash report shared by the C and C++ programs.
#ifndef POLYLOOM_BENCHMARK_HARNESS_H
#define POLYLOOM_BENCHMARK_HARNESS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/// The size given as the program's only argument.
static inline int size_argument(int argc, char **argv) {
  long n = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
  if (n < 1 || n > 40000) {
    fprintf(stderr, "usage: %s SIZE (1 to 40000)\n", argv[0]);
    exit(2);
  }
  return (int)n;
}

/// How often to repeat a call that costs `work` so as to spend `budget`.
static inline long repetitions(double budget, double work) {
  return work < budget ? (long)(budget / work) : 1;
}

/// 24 pseudo-random bits; every run sees the same sequence.
static inline uint32_t next(void) {
  static uint32_t seed = 12345;
  seed = seed * 1664525u + 1013904223u;
  return seed >> 8;
}

/// A pseudo-random number in (0, 1).
static inline double unit(void) { return (next() + 1) / 16777259.0; }

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

/// Zeroed memory, already paged in so that no kernel is timed on page faults.
static inline void *alloc(size_t bytes) {
  unsigned char *p = (unsigned char *)calloc(bytes, 1);
  if (!p)
    exit(1);
  for (size_t i = 0; i < bytes; i += 4096)
    ((volatile unsigned char *)p)[i] = 0;
  return p;
}

static inline double *random_doubles(size_t count) {
  double *p = (double *)alloc(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = unit();
  return p;
}

static inline float *random_floats(size_t count) {
  float *p = (float *)alloc(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = (float)unit();
  return p;
}

static inline uint8_t *random_bytes(size_t count) {
  uint8_t *p = (uint8_t *)alloc(count);
  for (size_t i = 0; i < count; i++)
    p[i] = (uint8_t)(next() >> 16);
  return p;
}

static uint64_t digest = 0xcbf29ce484222325u;

/// Adds bytes to the FNV-1a hash that report() prints.
static inline void absorb(const void *p, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    digest = (digest ^ ((const unsigned char *)p)[i]) * 0x100000001b3u;
}

#ifdef SHRUNK
#include "shrunk.h"
#else
/// Returns v, hidden from constant propagation.
static inline int opaque(int v) {
  volatile int x = v;
  return x;
}

static inline void report(double seconds) {
  printf("time %.6f\nhash %016llx\n", seconds, (unsigned long long)digest);
}
#endif

#ifdef __cplusplus
template <class Container> void randomize(Container &values) {
  for (auto &x : values)
    x = unit();
}

template <class Container> void absorb(const Container &values) {
  absorb(values.data(), values.size() * sizeof(values[0]));
}
#endif

#endif
