// When a nest gets a team, against stand-ins for OpenMP and the C library that
// all set errno.
// RUN: clang -O1 -w %s -o %t && %t

#define fopen fakeOpen
#define fscanf fakeScan
#define fclose fakeClose
#define getpid fakePid
#include "../../lib/Runtime/Embedded/TeamSize.c"

#include <assert.h>

enum { Cores = 8, Errno = 77 };
static int nested, process = 10;
Bool systemIsLinux(void) { return 1; }
static const char *quota;
int sscanf(const char *Text, const char *Format, ...);
int setenv(const char *Name, const char *Value, int Overwrite);

static int answer(int value) {
  setErrno(1);
  return value;
}

int omp_in_parallel(void) { return answer(nested); }
int omp_get_max_threads(void) { return answer(Cores); }
int fakePid(void) { return answer(process); }

void *fakeOpen(const char *path, const char *mode) {
  return answer(quota != 0) ? &quota : 0;
}
int fakeClose(void *file) { return answer(0); }

int fakeScan(void *file, const char *format, ...) {
  __builtin_va_list places;
  __builtin_va_start(places, format);
  unsigned *time = __builtin_va_arg(places, unsigned *);
  unsigned *period = __builtin_va_arg(places, unsigned *);
  __builtin_va_end(places);
  return answer(sscanf(quota, format, time, period));
}

static Int threadsFor(Int work) { return countUsefulThreads(1, 0, 100, work); }

static void checkStart(void) {
  // Threads start for one large nest, or once the nests have added up.
  assert(threadsFor(StartUpWork) == Cores && threadsFor(1) == Cores);
  __polyloom_teams.Seen = 0;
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

static Int quotaOf(const char *text) {
  quota = text;
  return readQuota();
}

static void checkQuotas(void) {
  assert(quotaOf(0) == NoQuota && quotaOf("max 100000\n") == NoQuota);
  assert(quotaOf("200000 100000\n") == 2 && quotaOf("250000 100000\n") == 3);
  assert(quotaOf("5000 100000\n") == 1 && quotaOf("5 0\n") == NoQuota);
  setenv("OMP_NUM_THREADS", "4", 1);
  assert(quotaOf("100000 100000\n") == NoQuota);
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
  checkQuotas();
}
