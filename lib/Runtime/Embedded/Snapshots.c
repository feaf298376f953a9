// -polyloom-verify: a copy of all that a nest may write. Verify.cpp compares
// the elements, since it knows their types.

#include "Libc.h"

/// One span of an array. Its copy follows, padded to a multiple of eight bytes.
typedef struct {
  unsigned char *Live;
  Word ArrayId;
  /// Its offset from the base of the array or row, and its bytes.
  Int Low, Length;
} Record;

typedef struct {
  /// The bytes of the records, which follow.
  Int Used;
  /// The record and the byte of it that nextElement() has come to.
  Int Offset, At;
} Snapshot;

static Int recordBytes(Int Length) {
  return (Int)sizeof(Record) + ((Length + 7) & -8);
}

static Record *recordAt(Snapshot *Saved, Int Offset) {
  return (Record *)((char *)(Saved + 1) + Offset);
}

static unsigned char *copyIn(Record *R) { return (unsigned char *)(R + 1); }

/// Adds to \p Bytes what saveSpan() needs for this span.
void measureSpan(Int *Bytes, Int Low, Int High) {
  *Bytes += recordBytes(High - Low);
}

/// An empty one with room for \p Bytes, or null. release() frees it.
Snapshot *newSnapshot(Int Bytes) {
  Snapshot *Saved = allocate(sizeof(Snapshot) + (Unsigned)Bytes);
  if (Saved)
    Saved->Used = Saved->Offset = Saved->At = 0;
  return Saved;
}

void saveSpan(Snapshot *Saved, Int ArrayId, unsigned char *Base, Int Low,
              Int High) {
  Record *R = recordAt(Saved, Saved->Used);
  R->Live = Base + Low;
  R->ArrayId = ArrayId;
  R->Low = Low;
  R->Length = High - Low;
  __builtin_memcpy(copyIn(R), R->Live, R->Length);
  Saved->Used += recordBytes(R->Length);
}

/// Swaps the snapshot with memory, writing only the bytes that differ.
void exchangeSnapshot(Snapshot *Saved) {
  for (Int Offset = 0; Offset < Saved->Used;) {
    Record *R = recordAt(Saved, Offset);
    unsigned char *Live = R->Live, *Copy = copyIn(R);
    Int Length = R->Length;
    for (Int At = 0; At < Length; ++At) {
      unsigned char New = Live[At], Old = Copy[At];
      if (New != Old) {
        Live[At] = Old;
        Copy[At] = New;
      }
    }
    Offset += recordBytes(Length);
  }
}

/// Gets the next \p Size bytes of an array from memory and from the snapshot,
/// with their \p Offset from its base. After the last, it fails and starts
/// over.
Bool nextElement(Snapshot *Saved, Int ArrayId, Int Size, void *Live, void *Copy,
                 Int *Offset) {
  for (; Saved->Offset < Saved->Used; Saved->At = 0) {
    Record *R = recordAt(Saved, Saved->Offset);
    if ((Int)R->ArrayId == ArrayId && Saved->At + Size <= R->Length) {
      __builtin_memcpy(Live, R->Live + Saved->At, Size);
      __builtin_memcpy(Copy, copyIn(R) + Saved->At, Size);
      *Offset = R->Low + Saved->At;
      Saved->At += Size;
      return 1;
    }
    Saved->Offset += recordBytes(R->Length);
  }
  Saved->Offset = 0;
  return 0;
}

void reportDifference(const char *Place, const char *Name, Int Index) {
  dprintf(StandardError, "polyloom: %s: the two versions differ in %s[%lld]\n",
          Place, Name, Index);
  abort();
}
