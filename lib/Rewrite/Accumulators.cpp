// A temporary moves into the cell that it is stored to if nobody can tell: with
// the two in one place, each read still gets its value from a write to its own
// variable or from a copy between them, and so does whatever comes afterwards.

#include "Steps.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/LongBodies.h"

using namespace llvm;

namespace polyloom {

/// Whether, in an inner loop around \p Write, anything but a copy from the
/// temporary touches the cell that \p Write would have in \p Merged. Some such
/// loops could be mapped, but JScop 1 files have their temporaries.
static bool isCrowded(const Scop &S, const Scop &Merged, const Effect &Write,
                      const std::vector<bool> &IsCopy, unsigned Depth) {
  return any_of(effectsOn(S, Write.Cells->ArrayId), [&](const Effect &Other) {
    return S.commonDepth(Write.Stmt, Other.Stmt) > Depth &&
           !(Other.writes() && IsCopy[Other.Stmt]) &&
           !equated(
                cellsOf(Merged, Write).apply_range(cellsOf(S, Other).reverse()),
                Depth)
                .intersect_params(S.Context)
                .is_empty();
  });
}

/// What \p Store writes, as a function of the subscripts of the cell of \p Temp
/// that it reads, if it is one.
static std::optional<Access> targetOf(const Scop &S, const Statement &Store,
                                      unsigned Temp) {
  const Array &T = S.Arrays[Temp];
  if (T.Extent.empty())
    return iteratorsOf(Store.Write, Store.depth()) >> T.Depth
               ? std::nullopt
               : std::optional(Store.Write.resized(T.Depth));
  const Access &From = *find_if(
      Store.accesses(), [&](const Access &A) { return A.ArrayId == Temp; });
  isl::map Back =
      relationOf(Store.Domain.space().universe_set(), From.Subscripts)
          .reverse();
  if (!From.isAffine() || !Back.is_single_valued())
    return std::nullopt;
  Access Cell = Store.Write;
  for (isl::pw_aff &Subscript : Cell.Subscripts)
    Subscript = Subscript.pullback(Back.as_pw_multi_aff());
  // The cells of one copy must stay apart.
  isl::map Places = relationOf(Back.domain(), Cell.Subscripts);
  isl::map Alike = equated(Places.apply_range(Places.reverse()), T.Depth);
  return Cell.isAffine() && Alike.is_single_valued() ? std::optional(Cell)
                                                     : std::nullopt;
}

/// Moves \p Temp into \p Cell, an access on the temporary's subscripts.
static bool mapToCell(Scop &S, unsigned Temp, const Access &Cell) {
  unsigned Depth = S.Arrays[Temp].Depth;
  Effects Writes = writesTo(S, Temp);
  if (Writes.empty())
    return false;
  unsigned First = Writes[0].Stmt;
  Scop Merged = S;
  std::vector<bool> IsCopy;
  for (Statement &Stmt : Merged.Statements) {
    const Access *From = Stmt.copiedRead();
    bool Crosses =
        From && (From->ArrayId == Temp) != (Stmt.Write.ArrayId == Temp);
    for (Access &A : Stmt.accesses())
      if (A.ArrayId == Temp && A.Subscripts.size() == Depth) {
        A = Cell.resized(Stmt.depth());
      } else if (A.ArrayId == Temp) {
        isl::pw_multi_aff Place =
            relationOf(Stmt.Domain.space().universe_set(), A.Subscripts)
                .as_pw_multi_aff();
        A = Cell;
        for (isl::pw_aff &Subscript : A.Subscripts)
          Subscript = Subscript.pullback(Place);
        // The guard vouches only for the cells that the source touches.
        if (!Stmt.relation(A).range().intersect_params(S.Context).is_subset(
                certainCells(S, A.ArrayId)))
          return false;
      }
    IsCopy.push_back(Crosses && Stmt.sameCells(*From, Stmt.Write));
  }

  auto WritesTemp = [&](unsigned Stmt) {
    return S.Statements[Stmt].Write.ArrayId == Temp;
  };
  for (const Effect &Write : writesTo(Merged, Cell.ArrayId))
    if (WritesTemp(Write.Stmt) && !IsCopy[Write.Stmt] &&
        (isCrowded(S, Merged, Write, IsCopy, Depth) ||
         !lastingWrites(Merged, Write, Depth).is_empty()))
      return false;
  for (unsigned Index = 0; Index < S.Statements.size(); ++Index) {
    if (S.commonDepth(Index, First) < Depth)
      continue;
    for (auto [Old, Read] :
         zip(effectsOf(S, Index), effectsOf(Merged, Index))) {
      bool OfTemp = Old.arrayId() == Temp;
      auto IsForeign = [&](unsigned Writer) {
        if (IsCopy[Writer] || WritesTemp(Writer) == OfTemp)
          return false;
        // Before its first write, the temporary has no value to lose. And
        // isCrowded has seen to the inner loops that write it.
        return OfTemp ? Writer > First || S.commonDepth(Writer, First) > Depth
                      : S.commonDepth(Writer, Index) == Depth;
      };
      if (!Read.writes() && Read.arrayId() == Cell.ArrayId &&
          !sourcesOf(Merged, Read, Depth, IsForeign).empty())
        return false;
    }
  }

  S.Statements.clear();
  for (auto [Index, Stmt] : enumerate(Merged.Statements))
    if (!IsCopy[Index] || Stmt.setsErrno())
      S.Statements.push_back(std::move(Stmt));
  return true;
}

bool mapAccumulators(Scop &S) {
  bool Changed = false, IsLong = isLong(S);
  for (unsigned Temp = 0; Temp < S.Arrays.size(); ++Temp) {
    const Array &T = S.Arrays[Temp];
    if (T.Life != Lifetime::Local ||
        any_of(S.Statements, [&](const Statement &Stmt) {
          return endingDims(S, Stmt) && touches(Stmt, Temp);
        }))
      continue;
    bool Accumulates = any_of(writesTo(S, Temp), [&](const Effect &Write) {
      return S.Statements[Write.Stmt].depth() > T.Depth;
    });
    // In a long body, a value that is merely stored stays in its register.
    if (!Accumulates && IsLong)
      continue;
    for (const Statement &Store : S.Statements) {
      const Access &Cell = Store.Write;
      if (S.Arrays[Cell.ArrayId].K == Array::Temporary || Cell.Address ||
          Cell.Ty != T.Ty || Store.Guard || Store.Ordered ||
          !touches(Store, Temp) || !(Accumulates || Store.copiedRead()) ||
          !Cell.isAffine() || Store.updatesInPlace())
        continue;
      if (std::optional<Access> Target = targetOf(S, Store, Temp);
          Target && mapToCell(S, Temp, *Target)) {
        Changed = true;
        break;
      }
    }
  }
  return Changed;
}

} // namespace polyloom
