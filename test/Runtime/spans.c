// The row check agrees with a comparison of all pairs.
// RUN: clang -O1 %s -o %t && %t

#include "../../lib/Runtime/Embedded/Spans.c"

#include <assert.h>
#include <stdlib.h>

enum { MaxRows = 300, Width = 8 };
typedef struct {
  int Low, High;
  Bool Written;
} Row;

static Bool apart(const Row *rows, int count) {
  static char memory[MaxRows * Width + Width];
  Span list[MaxRows];
  Int filled = 0;
  // Offsets from a base may be negative.
  for (int i = 0; i < count; i++)
    addSpan(list, &filled, memory + Width, rows[i].Low - Width,
            rows[i].High - Width, rows[i].Written);
  assert(filled == count);
  Bool result = areSpansApart(list, count);
  for (int i = 1; i < count; i++)
    assert(list[i - 1].Start <= list[i].Start);
  return result;
}

static Bool apartInPairs(const Row *rows, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if ((rows[i].Written || rows[j].Written) && rows[i].Low < rows[j].High &&
          rows[j].Low < rows[i].High)
        return 0;
  return 1;
}

#define APART(...)                                                             \
  apart((Row[]){__VA_ARGS__}, sizeof((Row[]){__VA_ARGS__}) / sizeof(Row))

int main(void) {
  assert(apart(NULL, 0));
  assert(APART({0, 8, 1}));
  // Adjacent, in either order.
  assert(APART({0, 8, 1}, {8, 16, 1}));
  assert(APART({8, 16, 1}, {0, 8, 0}));
  // One byte in common, which only reads may have.
  assert(APART({0, 9, 0}, {8, 16, 0}));
  assert(!APART({0, 9, 1}, {8, 16, 0}));
  assert(!APART({0, 9, 0}, {8, 16, 1}));
  assert(!APART({0, 8, 1}, {0, 8, 1}));
  // A long span reaches past its neighbour.
  assert(!APART({40, 48, 1}, {0, 64, 0}, {8, 16, 0}));

  // Shuffled rows, of which one may be a byte too long.
  for (int count = 1; count <= MaxRows; count++) {
    Row rows[MaxRows];
    for (int i = 0; i < count; i++) {
      int other = rand() % (i + 1);
      rows[i] = (Row){i * Width, (i + 1) * Width, rand() % 2};
      Row moved = rows[other];
      rows[other] = rows[i];
      rows[i] = moved;
    }
    assert(apart(rows, count));
    rows[rand() % count].High++;
    assert(apart(rows, count) == apartInPairs(rows, count));
  }
}
