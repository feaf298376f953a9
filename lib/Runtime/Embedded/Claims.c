// A Claim is what one thread has taken of the user's own OpenMP loop, and not
// yet run. Chunks.cpp has it ask for more until adjacent chunks make a run that
// is worth optimizing.

#include "Basics.h"

typedef struct {
  /// The run so far, and a chunk that did not continue it.
  Unsigned First, Count, HeldFirst, HeldCount;
  /// The iterations at which a run is long enough.
  Unsigned Enough;
  /// Whether the OpenMP runtime has no more, and must not be asked again.
  Unsigned Exhausted;
} Claim;

/// A thread's share comes in 16 runs, to keep the load even, or in as few as 4
/// if those would be too short to fill register tiles.
enum { LogRuns = 4, LogFewestRuns = 2, ShortRun = 32 };

void beginClaims(Claim *C, Int Threads, Int Iterations) {
  // A power of two spares the division.
  Unsigned Share = Iterations;
  for (Int Left = Threads - 1; Left > 0; Left >>= 1)
    Share >>= 1;
  C->Enough = most(Share >> LogRuns, least(Share >> LogFewestRuns, ShortRun));
  C->Count = C->HeldCount = C->Exhausted = 0;
}

Bool wantsChunk(Claim *C) {
  return !C->Exhausted && !C->HeldCount && (!C->Count || C->Count < C->Enough);
}

/// \p Count is zero if the runtime had none.
void addChunk(Claim *C, Int First, Int Count) {
  if (!Count) {
    C->Exhausted = 1;
  } else if (!C->Count) {
    C->First = First;
    C->Count = Count;
  } else if (C->First + C->Count == (Unsigned)First) {
    C->Count += Count;
  } else {
    C->HeldFirst = First;
    C->HeldCount = Count;
  }
}

/// Returns the iterations of the run at \p First. With none, the loop is over.
Int takeRun(Claim *C, Int *First) {
  Unsigned Count = C->Count;
  *First = Count ? C->First : 0;
  C->Count = C->HeldCount;
  if (C->HeldCount)
    C->First = C->HeldFirst;
  C->HeldCount = 0;
  C->Exhausted &= Count != 0;
  return Count;
}
