// A reduction over a whole table makes each row wait for the last. Where the
// rows have a recurrence of their own, and so can only run side by side, each
// gets a partial result.

#include "Steps.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace polyloom {

/// Whether \p Update, one of the statements \p Row of an innermost loop, is
/// such a reduction.
static bool holdsRowsUp(const Scop &S, const Statement &Update,
                        ArrayRef<Statement> Row) {
  unsigned Depth = Update.depth(), Cell = Update.Write.ArrayId;
  auto Recurs = [&](const Statement &Other) {
    const Array &Of = S.Arrays[Other.Write.ArrayId];
    auto ReadsBack = [&](const Access &A) {
      return A.ArrayId == Other.Write.ArrayId &&
             (Of.K == Array::Temporary || !Other.sameCells(A, Other.Write));
    };
    return Of.Depth < Depth && !reductionOf(Other) &&
           any_of(
               Row,
               [&](const Statement &Reader) {
                 return any_of(Reader.Reads, ReadsBack);
               });
  };
  return Depth > 1 && !Update.Guard && Update.Write.Ty->isIntegerTy() &&
         !Update.Write.Address &&
         !(iteratorsOf(Update.Write, Depth) >> (Depth - 2)) &&
         isSelfContainedReduction(Update) &&
         count_if(Row,
                  [&](const Statement &Each) { return touches(Each, Cell); }) ==
             1 &&
         any_of(Row, Recurs);
}

/// Has \p Update work on a partial result, and returns the statements that
/// begin that and join it to the cell.
static std::array<Statement, 2> takePartial(Scop &S, Statement &Update) {
  Reduction Fold = reductionOf(Update).value();
  unsigned Depth = Update.depth() - 1;
  Type *Ty = Update.Write.Ty;
  unsigned Part =
      S.addTemporary(S.Arrays[Update.Write.ArrayId].Name + "_row", Ty, Depth);

  Statement Whole = Update;
  Whole.Domain = resized(Update.Domain, Depth).coalesce();
  Whole.Loops.pop_back();
  Whole.Write = Update.Write.resized(Depth);
  Statement Start{Whole.Domain, Whole.Loops, S.newStatementId()};
  Start.Loc = Update.Loc;
  Start.Write = S.temporaryAccess(Part, Depth);
  Start.Nodes = {{Node::Fixed, Ty, unsigned(S.Invariants.size())}};
  S.Invariants.push_back({Invariant::LiveIn, Ty, Fold.Identity});
  S.Invariants.back().Name = "identity";
  Statement Join = Fold.joining(S, Whole, Start.Write);
  Join.Id = S.newStatementId();

  for (Access &A : Update.accesses())
    if (A.ArrayId == Whole.Write.ArrayId)
      A = S.temporaryAccess(Part, Update.depth());
  return {Start, Join};
}

bool splitReductions(Scop &S) {
  std::vector<Statement> All;
  for (size_t First = 0, End = 0; First < S.Statements.size(); First = End) {
    unsigned Depth = S.Statements[First].depth();
    while (End < S.Statements.size() &&
           S.Statements[End].Loops == S.Statements[First].Loops)
      ++End;
    bool IsWhole =
        (!First || S.commonDepth(First - 1, First) < Depth) &&
        (End == S.Statements.size() || S.commonDepth(First, End) < Depth);
    ArrayRef<Statement> Row = ArrayRef(S.Statements).slice(First, End - First);
    std::vector<Statement> Inside = Row, After;
    for (Statement &Stmt : Inside)
      if (IsWhole && holdsRowsUp(S, Stmt, Row)) {
        auto [Start, Join] = takePartial(S, Stmt);
        All.push_back(Start);
        After.push_back(Join);
      }
    append_range(All, Inside);
    append_range(All, After);
  }
  bool Changed = All.size() > S.Statements.size();
  S.Statements = std::move(All);
  return Changed;
}

} // namespace polyloom
