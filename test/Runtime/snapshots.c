// A snapshot undoes a run, and gives back each element of each array.
// RUN: clang -O1 %s -o %t && %t

#include "../../lib/Runtime/Embedded/Snapshots.c"
#include "../../lib/Runtime/Embedded/Allocation.c"

#include <assert.h>

static void expectNext(Snapshot *saved, Int id, short live, short copy,
                       Int offset) {
  short gotLive = 0, gotCopy = 0;
  Int gotOffset = 0;
  assert(nextElement(saved, id, 2, &gotLive, &gotCopy, &gotOffset));
  assert(gotLive == live && gotCopy == copy && gotOffset == offset);
}

static void expectEnd(Snapshot *saved, Int id) {
  short live, copy;
  Int offset;
  assert(!nextElement(saved, id, 2, &live, &copy, &offset));
}

int main(void) {
  // Array 5 has two rows, of which the first begins before its base. Between
  // them come an empty span and another array.
  short cells[5] = {1, 2, 3, 4, 5};
  const struct {
    Int Id, Base, Low, High;
  } spans[] = {{5, 2, -4, 0}, {5, 0, 2, 2}, {4, 2, 0, 2}, {5, 2, 2, 4}};
  Int bytes = 0;
  for (int i = 0; i < 4; i++)
    measureSpan(&bytes, spans[i].Low, spans[i].High);
  Snapshot *saved = newSnapshot(bytes);
  assert(saved);
  for (int i = 0; i < 4; i++)
    saveSpan(saved, spans[i].Id, (unsigned char *)(cells + spans[i].Base),
             spans[i].Low, spans[i].High);
  assert(saved->Used == bytes);

  cells[1] = cells[2] = cells[4] = 900;
  exchangeSnapshot(saved);
  assert(cells[1] == 2 && cells[2] == 3 && cells[4] == 900);

  expectNext(saved, 5, 1, 1, -4);
  expectNext(saved, 5, 2, 900, -2);
  expectNext(saved, 5, 4, 4, 2);
  expectEnd(saved, 5);
  expectNext(saved, 4, 3, 900, 0);
  expectEnd(saved, 4);
  expectEnd(saved, 3);
  release(saved);

  // A failure leaves no trace in errno.
  setErrno(77);
  void *volatile none = allocate(~0ULL >> 1);
  assert(!none && getErrno() == 77);
}
