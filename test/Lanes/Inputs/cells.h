// Arrays for loops that run in lanes. Each ends where a page does, before one
// that cannot be touched, so that a lane too many faults.

#ifndef POLYLOOM_TEST_CELLS_H
#define POLYLOOM_TEST_CELLS_H

#include "../../Inputs/harness.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
  unsigned char *data;
  size_t size, width;
} Fenced[16];
static int FencedCount;
// Whether floating-point arrays get NaNs, infinities and zeros of both signs.
static int Odd;

// `width` is that of its floating-point elements, or 0 if they are integers.
DRIVER static inline void *fenced(size_t size, size_t width) {
  size_t page = sysconf(_SC_PAGESIZE), room = (size / page + 1) * page;
  unsigned char *block =
      (unsigned char *)mmap(0, room + page, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED || mprotect(block + room, page, PROT_NONE))
    abort();
  Fenced[FencedCount].size = size;
  Fenced[FencedCount].width = width;
  return Fenced[FencedCount++].data = block + room - size;
}

DRIVER static inline double number(void) {
  const double odd[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
  return Odd && draw() < 40 ? odd[draw() % 5] : (draw() - 300) / 431.0;
}

#define DEFINE_CELLS(name, T)                                                  \
  DRIVER static inline T *name(size_t count) {                                 \
    T *data = (T *)fenced(count * sizeof(T), sizeof(T));                       \
    for (size_t i = 0; i < count; i++)                                         \
      data[i] = (T)number();                                                   \
    return data;                                                               \
  }
DEFINE_CELLS(doubleCells, double)
DEFINE_CELLS(floatCells, float)

// Integers from 0 up to, but not including, `end`.
DRIVER static inline int *below(int end, size_t count) {
  int *data = (int *)fenced(count * sizeof(int), 0);
  for (size_t i = 0; i < count; i++)
    data[i] = draw() % end;
  return data;
}

// Prints a digest of every array, in which all NaNs are alike.
DRIVER static inline void finishCells(const char *name) {
  for (; FencedCount; FencedCount--) {
    unsigned char *data = Fenced[FencedCount - 1].data;
    size_t size = Fenced[FencedCount - 1].size;
    size_t width = Fenced[FencedCount - 1].width;
    for (size_t at = 0; width && at < size; at += width)
      if (width == 4 ? isnan(*(float *)(data + at))
                     : isnan(*(double *)(data + at)))
        memset(data + at, 0xff, width);
    show(name, data, size);
  }
}

// Runs a call that allocates its own cells, on plain and on odd numbers.
#define TRY_CELLS(...)                                                         \
  for (Odd = 0; Odd < 2; Odd++)                                                \
  __VA_ARGS__, finishCells(#__VA_ARGS__)

#endif
