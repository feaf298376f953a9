#include "VectorLoop.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polyloom {

VectorLoop::VectorLoop(Values &V, Memory &Mem, const ScheduleNode &Loop,
                       ArrayRef<TileBody::Call> Calls, Locator PointsAt)
    : V(V), B(V.B), Mem(Mem), PointsAt(PointsAt), Lanes(Loop.Lanes) {
  const ScheduleNode *Tile = Calls[0].Of->Block;
  Rows = Tile ? Tile->Axes[0].Step : 1;
  StatementBody::Numbering Numbers;
  SmallVector<BodyPlan::Member> Members;
  for (auto [Index, Each] : enumerate(Calls))
    for (const AstStatement *C : Each.Of->withFollowers()) {
      Called.push_back({C, Index});
      unsigned Dim = Loop.Axes[0].At.at(C->Origin).Dim.value();
      Members.push_back({&Bodies.emplace_back(V.S, C->Stmt, Numbers),
                         Position::iterator(Dim, C->Stmt.depth()).Factors,
                         Each.Of->Directions, Dim, Each.Site});
    }
  Plan = Mem.plan(Members, Tile, Lanes);
  Loads = Windows::of(V.S, *Plan, Rows);
}

Point VectorLoop::pointOf(ArrayRef<Point> Calls, unsigned PartId, int64_t Row) {
  Point At = Calls[Called[PartId].second];
  if (Row)
    At = At.moved(B, 0, Row);
  At.Of = Called[PartId].first;
  return At;
}

Instance VectorLoop::instanceOf(unsigned PartId, const Point &At) {
  V.locate(At.Of->Stmt.Loc);
  return {V, Mem, At.Of->Stmt, At, unsigned(Lanes), &Plan->Parts[PartId]};
}

static const Access &readOf(const Point &At, const BodyPlan::Transfer &T) {
  return At.Of->Stmt.Reads[At.Of->Stmt.Nodes[T.Of->NodeId].Id];
}

Value *VectorLoop::load(ArrayRef<Point> Calls, unsigned WindowId,
                        int64_t Offset) {
  const Windows::Window &W = Loads->All[WindowId];
  const BodyPlan::Part &P = Plan->Parts[W.First.PartId];
  const BodyPlan::Transfer &T = P.Transfers[W.First.TransferId];
  Point At = pointOf(Calls, W.First.PartId, W.First.Row);
  Value *&Column = At.At[P.In.Inner.value()];
  Column = B.plus(Column, Offset - W.FirstOffset);
  return instanceOf(W.First.PartId, At).load(readOf(At, T), &T);
}

/// Of the vector before, only the last cells may exist.
VectorLoop::Kept VectorLoop::fillWindows(Value *Counter) {
  SmallVector<Point, 2> Calls = PointsAt(Counter);
  Kept Slots;
  for (auto [Id, W] : enumerate(Loads->All)) {
    if (!W.Slides)
      continue;
    int64_t Low = *W.Offsets.begin();
    SmallVector<int> Picks(Lanes + Low, PoisonMaskElem);
    append_range(Picks, seq(int(-Low)));
    std::array Filled = {B.CreateShuffleVector(load(Calls, Id, Low), Picks),
                         load(Calls, Id, 0)};
    for (auto [Slot, Vector] : zip(Slots[Id], Filled))
      B.CreateStore(Vector, Slot = B.slot(Vector->getType()));
  }
  return Slots;
}

std::vector<VectorLoop::Result> VectorLoop::compute(Value *Counter,
                                                    const Kept &Sliding) {
  SmallVector<Point, 2> Calls = PointsAt(Counter);
  std::map<std::pair<unsigned, int64_t>, Value *> Loaded, InRegisters;
  for (const auto &[Id, Slots] : Sliding) {
    Value *Next = load(Calls, Id, Lanes);
    Value *Before = B.CreateLoad(Next->getType(), Slots[0]),
          *Own = B.CreateLoad(Next->getType(), Slots[1]);
    for (int64_t Offset : Loads->All[Id].Offsets)
      Loaded[{Id, Offset}] = B.CreateShuffleVector(
          Offset < 0 ? Before : Own, Offset < 0 ? Own : Next,
          createSequentialMask(Offset < 0 ? Lanes + Offset : Offset, Lanes, 0));
    B.CreateStore(Own, Slots[0]);
    B.CreateStore(Next, Slots[1]);
  }
  std::vector<Result> Results;
  for (auto [PartId, P] : enumerate(Plan->Parts))
    for (int64_t Row : seq(Rows)) {
      Point At = pointOf(Calls, PartId, Row);
      Instance Vector = instanceOf(PartId, At);
      for (auto [TransferId, T] : enumerate(drop_end(P.Transfers))) {
        Value *Read = nullptr;
        if (T.Invariant) {
          Read = Vector.load(readOf(At, T));
        } else if (T.InRegisters) {
          Read = InRegisters.at({T.Of->ArrayId, Row});
        } else {
          auto Place =
              Loads->Places.at({unsigned(PartId), unsigned(TransferId), Row});
          Value *&Known = Loaded[Place];
          Read = Known = Known ? Known : load(Calls, Place.first, Place.second);
        }
        Vector.assume(T.Of->NodeId, Read);
      }
      Value *Computed = Vector.evaluate(At.Of->Stmt.Value);
      if (const BodyPlan::Transfer &T = P.Transfers.back(); T.InRegisters)
        InRegisters[{T.Of->ArrayId, Row}] = Computed;
      else
        Results.push_back({unsigned(PartId), At, Computed});
    }
  return Results;
}

void VectorLoop::store(ArrayRef<Result> Results) {
  for (const auto &[PartId, At, Vector] : Results)
    instanceOf(PartId, At)
        .store(At.Of->Stmt.Write, Vector,
               &Plan->Parts[PartId].Transfers.back());
}

/// At most one vector further.
Value *VectorLoop::nextAligned(Value *Counter) {
  Point At = pointOf(PointsAt(Counter), Loads->Aligned, 0);
  auto Bytes = uint64_t(Bodies[Loads->Aligned].Accesses.back().Bytes);
  Value *Cell = B.CreateLShr(
      B.CreatePtrToInt(Mem.address(At.Of->Stmt.Write, At), B.getInt64Ty()),
      Log2_64(Bytes));
  return B.minus(B.plus(Counter, Lanes), B.CreateAnd(Cell, Lanes - 1));
}

void VectorLoop::emit(Interval Counters) {
  // A window that slides loads a vector ahead, and so must stop earlier.
  SmallVector<Value *, 3> Ends = {Counters.First,
                                  B.plus(Counters.Last, 1 - Lanes)};
  if (Loads->anySlides())
    Ends.push_back(B.most(Counters.First, B.plus(Ends.back(), -Lanes)));
  std::vector<Result> AtEnds;
  for (Value *Counter : Ends)
    append_range(AtEnds, compute(Counter));

  Value *First = nextAligned(Counters.First);
  auto Continues = [&](Value *Counter) {
    return B.CreateICmpSLT(Counter, Ends.back());
  };
  B.branch(Continues(First), [&] {
    Kept Sliding = fillWindows(First);
    B.loop(
        First, Continues, B.index(Lanes),
        [&](Value *Counter) { store(compute(Counter, Sliding)); },
        B.coldProperties());
  });
  store(AtEnds);
}

} // namespace polyloom
