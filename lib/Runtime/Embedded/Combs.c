// The check that two arrays whose ranges of addresses overlap still have no
// byte in common, like two panels of one matrix.

#include "Basics.h"

/// The steps in one subscript: the bytes of one, and of all together.
typedef struct {
  Int Length, Reach;
} Teeth;

/// The bytes of an array. Pairs.cpp fills it in.
typedef struct {
  Int Low, Cell, Rank;
  Teeth Subscripts[];
} Comb;

/// From 0 up to \p Period, which is positive.
static Int residue(Int Number, Int Period) {
  Int Rest = Number < 0 ? ~Number : Number, Multiple = Period;
  while (Multiple <= Rest >> 1)
    Multiple <<= 1;
  for (; Multiple >= Period; Multiple >>= 1)
    if (Rest >= Multiple)
      Rest -= Multiple;
  return Number < 0 ? Period - 1 - Rest : Rest;
}

/// How many bytes of each \p Period \p C may cover.
static Int widthOf(const Comb *C, Int Period) {
  Int Width = C->Cell;
  for (Int Dim = 0; Dim < C->Rank; ++Dim)
    if (C->Subscripts[Dim].Length != Period &&
        residue(C->Subscripts[Dim].Length, Period))
      Width += C->Subscripts[Dim].Reach;
  return Width;
}

/// Whether the two keep to different parts of each step in some subscript. The
/// base of \p B lies \p Gap bytes after that of \p A.
Bool areCombsApart(const Comb *A, const Comb *B, Int Gap) {
  for (Int Dim = 0; Dim < A->Rank + B->Rank; ++Dim) {
    Int Period = Dim < A->Rank ? A->Subscripts[Dim].Length
                               : B->Subscripts[Dim - A->Rank].Length;
    if (Period <= A->Cell)
      continue;
    Int Start = residue(Gap + B->Low - A->Low, Period);
    if (widthOf(A, Period) <= Start && Start + widthOf(B, Period) <= Period)
      return 1;
  }
  return 0;
}
