// The check that no written row or array overlaps another, where there are too
// many to compare in pairs.

#include "Basics.h"

/// The bytes of a row or an array. Guard.cpp knows the size.
typedef struct {
  Int Start;
  /// Twice the length, plus one if the span is written.
  Int Code;
} Span;

/// Makes the bytes from \p Low up to \p High of \p Base the next entry of
/// \p List, which has \p Count.
void addSpan(Span *List, Int *Count, const char *Base, Int Low, Int High,
             Bool Written) {
  Span *New = &List[(*Count)++];
  New->Start = (Int)((Word)Base + (Unsigned)Low);
  New->Code = 2 * (High - Low) + Written;
}

/// Rows tend to come sorted, which Shell's method is quick to see.
static void sortSpans(Span *List, Int Count) {
  for (Int Gap = Count; Gap > 1;) {
    Gap = (Gap * 5 >> 4) | 1;
    for (Int Next = Gap; Next < Count; ++Next) {
      Int Start = List[Next].Start, Code = List[Next].Code;
      for (Int At = Next - Gap; At >= 0 && List[At].Start > Start; At -= Gap) {
        List[At + Gap].Start = List[At].Start;
        List[At + Gap].Code = List[At].Code;
        List[At].Start = Start;
        List[At].Code = Code;
      }
    }
  }
}

/// Whether no written span shares a byte with another span. Sorts \p List.
Bool areSpansApart(Span *List, Int Count) {
  sortSpans(List, Count);
  Int AnyEnd = -__LONG_LONG_MAX__ - 1, WrittenEnd = AnyEnd;
  for (Int Index = 0; Index < Count; ++Index) {
    Int Start = List[Index].Start, Code = List[Index].Code;
    Int End = (Int)((Unsigned)Start + (Code >> 1));
    Bool Written = Code & 1;
    if (Start < (Written ? AnyEnd : WrittenEnd))
      return 0;
    AnyEnd = most(AnyEnd, End);
    if (Written)
      WrittenEnd = most(WrittenEnd, End);
  }
  return 1;
}
