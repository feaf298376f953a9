#include "TileBody.h"

#include "EdgeTiles.h"
#include "Fields.h"
#include "polyloom/Emit/Instance.h"
#include "polyloom/Emit/Masks.h"
#include "polyloom/Target/Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

TileBody::TileBody(Values &V, Memory &Mem, ArrayRef<Call> Calls,
                   const Setting &In)
    : V(V), B(V.B), Mem(Mem), Masked(In.Masked) {
  StatementBody::Numbering Numbers;
  SmallVector<BodyPlan::Member> Members;
  for (const Call &Each : Calls)
    for (const AstStatement *C : Each.Of->withFollowers()) {
      Called.push_back(C);
      Statement &Stmt =
          Statements.emplace_back(Masked ? C->Stmt : C->Stmt.interior());
      // Bounds that are made up must not switch lanes off.
      for (auto [Dim, Loop] : enumerate(Stmt.Loops))
        if (V.S.Loops[Loop].Endless)
          Stmt.Domain = eliminated(Stmt.Domain, Dim, 1);
      BodyPlan::Member &New = Members.emplace_back(
          BodyPlan::Member{&Bodies.emplace_back(V.S, Stmt, Numbers),
                           Each.Of->Directions.back(), Each.Of->Directions});
      if (In.Loop)
        New.Inner = In.Loop->Axes[0].At.at(C->Origin).Dim;
      New.Site = Each.Site;
      New.Ragged = Masked;
      New.Follows = C != Each.Of;
    }
  const ScheduleNode *Tile = Called[0]->Block;
  Plan = Mem.plan(Members, Tile, Tile->Lanes, In.Passed);
  if (any_of(Bodies, std::mem_fn(&StatementBody::Guarded)))
    noteMasks(B.function());
}

/// A tile that walks down a column takes a short run from each row, which no
/// hardware prefetcher follows.
void TileBody::prefetch(size_t Index, const Point &First,
                        const ScheduleNode &Loop) {
  constexpr int64_t RowsAhead = 12;
  const AstStatement &C = *First.Of;
  const Statement &Stmt = Statements[Index];
  std::optional<unsigned> Dim = Loop.Axes[0].At.at(C.Origin).Dim;
  // A short loop goes back over the same few rows.
  if (!Dim || C.Block->Lanes == 1 || Stmt.depth() > 3)
    return;
  Point Ahead = First;
  Ahead.At[*Dim] = B.plus(Ahead.At[*Dim], RowsAhead);
  SmallVector<const Access *> Done;
  for (const Access &A : Stmt.accesses()) {
    if (V.S.Arrays[A.ArrayId].K != Array::Memory || A.Address ||
        Mem.stride(A, C, C.Directions.back()) != 1 ||
        Mem.stride(A, C, Position::iterator(*Dim, Stmt.depth()).Factors) ||
        any_of(Done,
               [&](const Access *Old) { return Old->ArrayId == A.ArrayId; }))
      continue;
    Done.push_back(&A);
    Value *Start = Mem.address(A, Ahead);
    int64_t Last =
        C.Block->Axes.back().Step * A.Ty->getScalarSizeInBits() / 8 - 1;
    for (int64_t Offset = 0; Offset < Last + LineBytes; Offset += LineBytes)
      B.prefetch(B.CreatePtrAdd(Start, B.index(std::min(Offset, Last))));
  }
}

void TileBody::emitAlone(size_t Index, const Point &First) {
  const Statement &Stmt = Statements[Index];
  const BodyPlan::Part &Part = Plan->Parts[Index];
  if (Masked && emitEdgeOfBox(V, Mem, Bodies[Index], First, Part))
    return;
  ArrayRef<Axis> Axes = First.Of->Block->Axes;
  unsigned Last = Axes.size() - 1, Lanes = First.Of->Block->Lanes;
  for (int64_t Row = 0; Row < (Last ? Axes[0].Step : 1); ++Row)
    for (int64_t Column = 0; Column < Axes[Last].Step; Column += Lanes)
      Instance(V, Mem, Stmt, First.moved(B, 0, Row).moved(B, Last, Column),
               Lanes, Lanes > 1 ? &Part : nullptr)
          .run(Masked ? &Stmt.Domain : nullptr);
}

/// The parts from \p Begin up to \p End have one guard, which is tested once.
void TileBody::emitSegment(size_t Begin, size_t End, Point First) {
  const ScheduleNode &Tile = *First.Of->Block;
  auto ForVectors = [&](size_t Index,
                        function_ref<void(Instance &, size_t)> Each) {
    First.Of = Called[Index];
    for (int64_t Column = 0; Column < Tile.Axes[0].Step; Column += Tile.Lanes) {
      Instance Vector(V, Mem, Statements[Index], First.moved(B, 0, Column),
                      Tile.Lanes, &Plan->Parts[Index]);
      Each(Vector, Column / Tile.Lanes);
    }
  };
  SmallVector<Value *, 4> Masks(Tile.Axes[0].Step / Tile.Lanes);
  Value *Needed = B.getTrue();
  SaveAndRestore Inside(Mem.Unconditional);
  if (std::optional<unsigned> Guard = Statements[Begin].Guard) {
    Value *Any = nullptr;
    ForVectors(Begin, [&](Instance &Vector, size_t Rank) {
      Value *Holds = B.CreateFreeze(Vector.widened(Vector.evaluate(*Guard)));
      Any = Any ? B.CreateOr(Any, Holds) : Holds;
      if (Plan->Parts[Begin].Diverges)
        Masks[Rank] = Holds;
    });
    // A loop that ends on data has just seen to it that some lane runs.
    if (!Bodies[Begin].OnlyRuns &&
        (!Masks[0] || any_of(seq(Begin, End), [&](size_t Index) {
          return Plan->Parts[Index].IsSkipped;
        })))
      Needed = B.any(Any);
    Mem.Unconditional = Mem.Parallel.size();
  }
  B.branch(Needed, [&] {
    Fields Structures(Mem, B, *Plan);
    SaveAndRestore Moving(Mem.Structures, &Structures);
    for (size_t Index : seq(Begin, End))
      ForVectors(Index, [&](Instance &Vector, size_t Rank) {
        Vector.runUnder(Masks[Rank]);
      });
    Structures.flush();
  });
}

void TileBody::emit(const Point &First, const ScheduleNode *Innermost) {
  size_t Begin = find(Called, First.Of) - Called.begin();
  size_t Stop = Begin + 1 + First.Of->Followers.size();
  for (size_t End = Begin; End < Stop; Begin = End) {
    Point Own = First;
    const BodyPlan::Part &Head = Plan->Parts[Begin];
    for (; End < Stop && (End == Begin || Plan->Parts[End].Segment == Begin);
         ++End) {
      Own.Of = Called[End];
      if (!Masked && Innermost)
        prefetch(End, Own, *Innermost);
    }
    bool HasFields = any_of(Head.Transfers, [](const BodyPlan::Transfer &T) {
      return T.K == BodyPlan::Transfer::Field;
    });
    if (Plan->SharesGuards && Head.Lanes > 1 &&
        (End > Begin + 1 || HasFields || Head.In.Of->OnlyRuns))
      emitSegment(Begin, End, Own);
    else
      for (size_t Index : seq(Begin, End)) {
        Own.Of = Called[Index];
        emitAlone(Index, Own);
      }
  }
}

} // namespace polyloom
