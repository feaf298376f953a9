// The choice by timing, on a clock that the test moves.
// RUN: clang -O1 -w %s -o %t && %t

static long long Clock, ClockStep = 1;
#define __builtin_readcyclecounter() (Clock / ClockStep) // NOLINT
#include "../../lib/Runtime/Embedded/Choice.c"

#include <assert.h>

int setenv(const char *Name, const char *Value, int Overwrite);

enum { Variants = 3, Volume = 1000, Call = 100000 };

/// The model expects variant 1 to be 3 times as fast as the old loops, and 1.5
/// times as fast as variant 2.
static const Forecast Expected = {
    Volume, 0, {300LL << PaceBits, 100LL << PaceBits, 150LL << PaceBits}};
static Choices Nest;
static Int Counts[Variants], Timed;

static void restart(void) {
  Nest = (Choices){0};
  Clock = ClockStep = 1;
}

static Int call(Int Size, Int Able, const Int *Ticks, Int Delay) {
  Stopwatch Watch = {0};
  Int Variant = chooseVariant(&Nest, &Expected, &Watch,
                              makeKey(addSize(0, Size), Able, 1, 1), Size);
  assert(Able >> Variant & 1);
  Clock += Ticks[Variant] * Size / Volume + Delay;
  ++Counts[Variant];
  if (Watch.Class) {
    ++Timed;
    stopWatch(&Watch);
  }
  return Variant;
}

/// Returns the time of so many calls. One in \p Period is interrupted.
static Int run(Int Calls, const Int *Ticks, Int Period) {
  Int Start = Clock;
  Counts[0] = Counts[1] = Counts[2] = Timed = 0;
  for (Int Index = 1; Index <= Calls; ++Index)
    call(Volume, 7, Ticks, Period && Index % Period == 0 ? 50 * Call : 0);
  return Clock - Start;
}

static const Int AsExpected[] = {3 * Call, Call, 3 * Call / 2},
                 OldWins[] = {Call / 3, Call, 2 * Call},
                 SecondWins[] = {3 * Call, Call, 9 * Call / 10},
                 FarApart[] = {30 * Call, Call, 2 * Call};

static void testWinners(void) {
  restart();
  run(8, OldWins, 0);
  assert(Counts[1] == 8);
  run(200, OldWins, 0);
  run(10000, OldWins, 0);
  assert(Counts[0] > 9900);
  restart();
  run(200, SecondWins, 0);
  run(10000, SecondWins, 0);
  assert(Counts[2] > 9700);
}

static void testCostOfTrying(void) {
  for (Int Calls = 1; Calls < 2000; ++Calls) {
    restart();
    assert(run(Calls, AsExpected, 0) <= Calls * Call * 106 / 100);
  }
  assert(run(100000, AsExpected, 0) <= 100000LL * Call * 1005 / 1000);
  assert(Timed < 10000);
  // A loss that nobody expected is paid off before the next try.
  restart();
  assert(run(5000, FarApart, 0) <= 5000LL * Call * 105 / 100);
}

static void testNoise(void) {
  for (Int Period = 5; Period < 200; ++Period) {
    restart();
    run(3000, AsExpected, Period);
    assert(Counts[1] > 2400);
    restart();
    run(3000, OldWins, Period);
    run(3000, OldWins, Period);
    assert(Counts[0] > 2400);
  }
}

static void testChange(void) {
  restart();
  run(50000, AsExpected, 0);
  run(10000, OldWins, 0);
  run(1000, OldWins, 0);
  assert(Counts[0] > 950);
}

static void testClasses(void) {
  restart();
  Int Wins = 0;
  for (Int Index = 0; Index < 2000; ++Index)
    Wins += call(Volume, 7, OldWins, 0) == 0 &&
            call(9 * Volume, 7, AsExpected, 0) == 1;
  assert(Wins > 1700);
  // Too small to be timed; without variant 2; and more classes than fit.
  Timed = 0;
  for (Int Index = 0; Index < 2000; ++Index)
    assert(call(Volume - 1, 7, OldWins, 0) == 1 && !Timed);
  for (Int Index = 0; Index < 2000; ++Index)
    call(Volume, 3, SecondWins, 0);
  for (Int Index = 0; Index < 2000; ++Index)
    call((Volume << Index % 24) + Index % 48 / 24, 7, OldWins, 0);
}

static void testClocks(void) {
  restart();
  ClockStep = 1LL << 62;
  run(5000, OldWins, 0);
  assert(Counts[1] == 5000);
  restart();
  ClockStep = 120;
  run(20000, OldWins, 0);
  assert(Counts[0] > 10000);
  // One that jumps back holds nothing up for good.
  restart();
  run(30, OldWins, 0);
  call(Volume, 7, OldWins, -(1LL << 50));
  run(3000, OldWins, 0);
  assert(Counts[0] > 2500);
}

static Int pinned(const char *Text, Int Able) {
  restart();
  setenv("POLYLOOM_VARIANT", Text, 1);
  Int First = call(Volume, Able, OldWins, 0);
  for (Int Index = 0; Index < 1000; ++Index)
    assert(call(Volume, Able, OldWins, 0) == First);
  return First;
}

int main(void) {
  setenv("POLYLOOM_VARIANT", "", 1);
  testWinners();
  testCostOfTrying();
  testNoise();
  testChange();
  testClasses();
  testClocks();
  assert(pinned("model", 7) == 1 && pinned("original", 7) == 0);
  assert(pinned("0", 7) == 0 && pinned("2", 7) == 2);
  assert(pinned("2", 3) == 1 && pinned("3", 7) == 1 && pinned("2x", 7) == 1);
  assert(pinned("99999999999999999999999", 7) == 1);
}
