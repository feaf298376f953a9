// How many threads a nest gets, and whether it gets a team at all.

#include "Libc.h"
#include "OpenMP.h"

/// What all nests of a program share, whichever release has compiled them.
struct {
  /// The calls that want a team right now.
  unsigned Callers;
  /// How many more calls get none, because two wanted one at a time.
  unsigned Penalty;
  /// The work seen so far, or Started.
  unsigned Seen;
  /// The process that has had a team, if any has.
  unsigned Process;
} __polyloom_teams; // NOLINT(bugprone-reserved-identifier)

enum {
  /// The work that pays for starting the threads, in multiples of the least
  /// that
  /// pays for a team.
  StartUpWork = 40,
  Started = 1 << 20,
  PenaltyCalls = 64,
  NoQuota = 1 << 20
};

static unsigned peek(const unsigned *Counter) {
  return __atomic_load_n(Counter, __ATOMIC_RELAXED);
}

static void poke(unsigned *Counter, unsigned New) {
  __atomic_store_n(Counter, New, __ATOMIC_RELAXED);
}

/// Whether threads have started, or should for a nest of this much \p Work. A
/// program that ends soon is better off without.
static Bool mayStart(Int Work) {
  Int Seen = peek(&__polyloom_teams.Seen);
  if (Seen >= Started)
    return 1;
  Bool Starts = Seen + Work >= StartUpWork;
  poke(&__polyloom_teams.Seen, Starts ? Started : Seen + Work);
  return Starts;
}

/// Whether a parent of this process has had a team. libgomp would wait for the
/// threads of that, which a fork leaves behind.
static Bool isForked(void) {
  unsigned Own = getpid(), First = peek(&__polyloom_teams.Process);
  if (!First)
    poke(&__polyloom_teams.Process, Own);
  return First && First != Own;
}

/// The processors' worth of time that the control group may use, rounded up. A
/// team of more would be stopped for part of each period. OpenMP itself only
/// looks at the affinity mask.
static Int readQuota(void) {
  if (!systemIsLinux())
    return NoQuota;
  if (getenv && getenv("OMP_NUM_THREADS"))
    return NoQuota;
  void *File = fopen("/sys/fs/cgroup/cpu.max", "re");
  if (!File)
    return NoQuota;
  unsigned Time = 0, Period = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  Bool Limited = fscanf(File, "%u %u", &Time, &Period) == 2 && Time && Period;
  fclose(File);
  return Limited ? least((Time - 1) / Period + 1, NoQuota) : NoQuota;
}

static Int knownQuota(void) {
  static unsigned Known;
  if (!peek(&Known))
    poke(&Known, readQuota());
  return peek(&Known);
}

/// The threads that can be had. \p Requested is zero if the runtime decides.
Int countAvailableThreads(Bool Gnu, Int Requested) {
  int Errno = getErrno();
  Bool Busy = omp_in_parallel();
  if (Gnu)
    Busy |= isForked();
  Int Count = 1;
  if (!Busy)
    Count = Requested ? Requested
                      : least(most(omp_get_max_threads(), 1), knownQuota());
  setErrno(Errno);
  return Count;
}

/// The threads for a nest of this much \p Work, which can keep \p Useful busy.
Int countUsefulThreads(Bool Gnu, Int Requested, Int Useful, Int Work) {
  if (Useful <= 1 || !mayStart(Work))
    return 1;
  return least(countAvailableThreads(Gnu, Requested), Useful);
}

/// Whether a caller that wants \p Count threads may have a team: no other
/// thread of the program wants one, or has lately. endTurn() follows in any
/// case.
Bool takeTurn(Int Count) {
  if (Count <= 1)
    return 0;
  Bool Crowded =
      __atomic_fetch_add(&__polyloom_teams.Callers, 1, __ATOMIC_RELAXED);
  unsigned Penalty = peek(&__polyloom_teams.Penalty);
  poke(&__polyloom_teams.Penalty,
       Crowded ? PenaltyCalls : Penalty - (Penalty > 0));
  return !Crowded && !Penalty;
}

void endTurn(Int Count) {
  if (Count > 1)
    __atomic_fetch_sub(&__polyloom_teams.Callers, 1, __ATOMIC_RELAXED);
}
