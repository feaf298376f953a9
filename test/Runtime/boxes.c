// Every task is dealt once, and the cuts of an axis stay within it.
// RUN: clang -O1 -fsanitize=undefined -fsanitize-trap=all %s -o %t \
// RUN:   -ffunction-sections -Wl,--gc-sections
// RUN: %t

#include "../../lib/Runtime/Embedded/Boxes.c"
#include "../../lib/Runtime/Embedded/Tasks.c"

#include <assert.h>

enum { MaxThreads = 64, Rounds = 4 };

static void checkDealing(Int count) {
  char dealt[MaxThreads * Rounds] = {0};
  for (Int thread = 0; thread < count; thread++) {
    Int sum = 0;
    for (Int round = 0; round < Rounds; round++) {
      Int task = taskOfRound(round, thread, count);
      assert(task >= 0 && task < count * Rounds && !dealt[task]++);
      sum += task;
    }
    // A load that rises with the number of the task is shared evenly.
    assert(2 * sum == Rounds * (count * Rounds - 1));
  }
}

static void checkCuts(Int count, Int grains) {
  for (Int room = 1; room <= 1000; room *= 10) {
    Int rest = count, pieces = cutAxis(grains, room, &rest);
    assert(pieces >= 1 && pieces <= grains && pieces * rest >= count);
    if (grains >= count * FineGrains)
      assert(pieces == count && rest == 1);
  }
}

static void checkStrips(Int count, Int length) {
  enum { Spread = 2, Factor = 2, Margin = 5 };
  Int strips = most(least(length / Spread, count), 1);
  Int steps = countSteps(length, strips, Spread, Factor);
  assert(steps >= 1);
  assert(placeCut(0, strips, length, Margin) == -Margin);
  assert(placeCut(strips, strips, length, Margin) == length + Margin);
  // No gap grows wider than a strip.
  for (Int cut = 0; cut < strips && strips > 1; cut++)
    assert(placeCut(cut + 1, strips, length, 0) -
               placeCut(cut, strips, length, 0) >=
           Spread + (steps - 1) * Factor);
}

int main(void) {
  for (Int count = 1; count <= MaxThreads; count++) {
    checkDealing(count);
    for (Int length = 1; length < 600; length++) {
      checkCuts(count, length);
      checkStrips(count, length);
    }
  }
}
