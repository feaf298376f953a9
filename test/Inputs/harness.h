// Data for the tests' kernels, and a digest of all of it.

#ifndef POLYLOOM_TEST_HARNESS_H
#define POLYLOOM_TEST_HARNESS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// The code under test, which learns nothing from its callers.
#define KERNEL __attribute__((noinline))
// Code that neither LLVM nor the plugin changes.
#define DRIVER __attribute__((noinline, optnone))

// Each buffer lies between margins, so that a stray write changes the digest.
enum { Margin = 128, MaxBuffers = 512 };
static unsigned char *Buffers[MaxBuffers];
static size_t BufferSizes[MaxBuffers], BufferCount;
static uint32_t Seed = 1;

DRIVER static inline int draw(void) {
  Seed = Seed * 1664525u + 1013904223u;
  return (int)(Seed >> 22);
}

DRIVER static inline unsigned char *bytes(size_t count) {
  size_t size = count + 2 * Margin;
  unsigned char *block = (unsigned char *)malloc(size);
  if (!block || BufferCount == MaxBuffers)
    abort();
  for (size_t i = 0; i < size; i++)
    block[i] = (unsigned char)draw();
  Buffers[BufferCount] = block;
  BufferSizes[BufferCount++] = size;
  return block + Margin;
}

#define DEFINE_ARRAY(name, T, value)                                           \
  DRIVER static inline T *name(size_t count) {                                 \
    T *data = (T *)bytes(count * sizeof(T));                                   \
    for (size_t i = 0; i < count; i++)                                         \
      data[i] = value;                                                         \
    return data;                                                               \
  }
// Positive, and inexact in binary so that another order gives other bits.
DEFINE_ARRAY(doubles, double, (draw() + 1) / 1021.0)
DEFINE_ARRAY(floats, float, (float)(draw() + 1) / 1021.0f)
DEFINE_ARRAY(ints, int, draw() - 512)

DRIVER static inline void show(const char *name, const void *data,
                               size_t size) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < size; i++)
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 16777619u;
  printf("%s %08x\n", name, (unsigned)hash);
}

// Prints a digest of every buffer, and frees them all.
DRIVER static inline void finish(const char *name) {
  for (size_t i = 0; i < BufferCount; i++) {
    show(name, Buffers[i], BufferSizes[i]);
    free(Buffers[i]);
  }
  BufferCount = 0;
}

// Runs a call that allocates its own arguments, and prints what it left.
#define TRY(...) (__VA_ARGS__, finish(#__VA_ARGS__))

// Sets `n` to empty, tiny, odd and ragged sizes.
#define FOR_SIZES(n) for (int n = 0; n < 70; n = n < 5 ? n + 1 : 2 * n - 1)

#endif
