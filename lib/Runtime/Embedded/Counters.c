// -polyloom-profile: the counts and times of a nest, and the line that reports
// them.

#include "Recording.h"

/// Profile.cpp knows the size.
typedef struct {
  /// Of the old loops, and of the new ones.
  Int Nanoseconds[2];
  /// By outcome: on threads, serial, and then each reason for the old loops.
  Int Runs[];
} Counters;

enum { OnThreads, Serial, FirstReason };

/// \p Outcome is -1 for threads, 0 for serial code, or the number of a reason.
void countRun(Counters *Nest, Int Outcome) {
  __atomic_fetch_add(&Nest->Runs[Serial + Outcome], 1, __ATOMIC_RELAXED);
}

void startClock(Int *Started) { *Started = readClock(); }

/// Does nothing unless the clock is running, which zero says that it is not.
void stopClock(Counters *Nest, Int *Started, Bool Optimized) {
  if (!*Started)
    return;
  __atomic_fetch_add(&Nest->Nanoseconds[Optimized], readClock() - *Started,
                     __ATOMIC_RELAXED);
  *Started = 0;
}

/// \p Reasons is \p Count strings, one after the other.
void printCounters(const char *Place, const Counters *Nest, const char *Reasons,
                   Int Count) {
  const Int *Failed = Nest->Runs + FirstReason;
  Int Failures = 0;
  for (Int Index = 0; Index < Count; ++Index)
    Failures += Failed[Index];
  dprintf(StandardError,
          "polyloom: %s: optimized %lld runs %.6f s, original %lld runs %.6f s",
          Place, Nest->Runs[Serial] + Nest->Runs[OnThreads],
          (double)Nest->Nanoseconds[1] * 1e-9, Failures,
          (double)Nest->Nanoseconds[0] * 1e-9);
  for (Int Index = 0; Index < Count; ++Index) {
    if (Failed[Index])
      dprintf(StandardError, "; failed: %s x%lld", Reasons, Failed[Index]);
    Reasons = nextString(Reasons);
  }
  if (Nest->Runs[OnThreads])
    dprintf(StandardError, "; on threads x%lld", Nest->Runs[OnThreads]);
  dprintf(StandardError, "\n");
}

/// \p Labels has a string for the old loops, one for the new, and one for each
/// reason. Those that are empty get no record.
void writeCounters(void *File, const char *Facts, const Counters *Nest,
                   const char *Labels, Int Count) {
  const Int *Failed = Nest->Runs + FirstReason;
  Int Runs[2] = {0, Nest->Runs[Serial] + Nest->Runs[OnThreads]};
  for (Int Index = 0; Index < Count; ++Index)
    Runs[0] += Failed[Index];
  for (Int Index = 0; Index < 2 + Count; ++Index, Labels = nextString(Labels))
    if (*Labels && (Index < 2 || Failed[Index - 2])) {
      beginRecord(File, Facts, Labels);
      endRecord(File, Index < 2 ? Runs[Index] : Failed[Index - 2],
                Index < 2 ? Nest->Nanoseconds[Index] : 0);
    }
}
