// When a nest gets a team, against stand-ins for OpenMP and the C library that
// all set errno.
// RUN: clang -O1 %s -o %t && %t

#define clock_gettime fakeClock
#define getpid fakePid
#include "../../lib/Runtime/Embedded/TeamSize.c"

#include <assert.h>

enum { Cores = 8, Errno = 77 };
static int nested, process = 10;
static long seconds;

static int answer(int value) {
  setErrno(1);
  return value;
}

int omp_in_parallel(void) { return answer(nested); }
int omp_get_max_threads(void) { return answer(Cores); }
int fakePid(void) { return answer(process); }

int fakeClock(int clock, long *time) {
  time[0] = seconds;
  return answer(0);
}

static Int threadsFor(Int work) { return countUsefulThreads(1, 0, 100, work); }

static void checkStart(void) {
  // A young process starts threads only for a large nest.
  for (int call = 0; call < 2 * StartUpWork; call++)
    assert(threadsFor(1) == 1);
  assert(threadsFor(LargeWork) == Cores && threadsFor(1) == Cores);

  // An older one does once the nests have added up.
  __polyloom_teams.Seen = 0;
  seconds = 1;
  for (int call = 1; call < StartUpWork; call++)
    assert(threadsFor(1) == 1);
  assert(threadsFor(1) == Cores);
}

static void checkCounts(void) {
  assert(countUsefulThreads(1, 0, 3, 1) == 3);
  assert(countUsefulThreads(1, 0, 0, 1) == 1);
  assert(countAvailableThreads(1, 20) == 20);
  nested = 1;
  assert(countAvailableThreads(0, 20) == 1);
  nested = 0;
  // After a fork, only LLVM's interface has threads.
  process++;
  assert(countAvailableThreads(1, 0) == 1);
  assert(countAvailableThreads(0, 0) == Cores);
}

static void checkTurns(void) {
  assert(!takeTurn(1));
  endTurn(1);
  assert(takeTurn(2) && !takeTurn(2));
  endTurn(2);
  endTurn(2);
  for (int call = 0; call <= PenaltyCalls; call++) {
    assert(takeTurn(2) == (call == PenaltyCalls));
    endTurn(2);
  }
  assert(__polyloom_teams.Callers == 0);
}

int main(void) {
  // Objects of other releases share it.
  _Static_assert(sizeof __polyloom_teams == 16, "");
  setErrno(Errno);
  checkStart();
  checkCounts();
  checkTurns();
  assert(getErrno() == Errno);
}
