// For programs that time one call and hash every buffer that it was given.
#ifndef POLYLOOM_BENCHMARK_TRACKED_H
#define POLYLOOM_BENCHMARK_TRACKED_H

#include "harness.h"

static struct {
  void *data;
  size_t bytes;
} buffers[16];
static int buffer_count;

static inline void *track(void *data, size_t bytes) {
  buffers[buffer_count].data = data;
  buffers[buffer_count++].bytes = bytes;
  return data;
}

static inline void *doubles(size_t count) {
  return track(random_doubles(count), count * sizeof(double));
}

static inline void *floats(size_t count) {
  return track(random_floats(count), count * sizeof(float));
}

static inline void *bytes(size_t count) {
  return track(random_bytes(count), count);
}

/// Numbers from 0 to 999.
static inline void *ints(size_t count) {
  int *p = (int *)alloc(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = (int)(next() % 1000);
  return track(p, count * sizeof *p);
}

/// Reports the time since `start`, and a hash of all buffers.
static inline void finish(double start) {
  double seconds = now() - start;
  for (int i = 0; i < buffer_count; i++) {
    absorb(buffers[i].data, buffers[i].bytes);
    free(buffers[i].data);
  }
  buffer_count = 0;
  report(seconds);
}

#endif
