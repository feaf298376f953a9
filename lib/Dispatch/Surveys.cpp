// The Guard's look at the tables that subscripts are taken from.

#include "Guard.h"

#include "polyloom/Emit/Loops.h"

using namespace llvm;

namespace polyloom {

/// A slot between those that the nest reads may never have been written.
static Value *entryAt(CodeBuilder &B, const Table &T, Value *Slot) {
  return B.CreateFreeze(B.CreateAlignedLoad(T.Ty, Slot, Align(1)));
}

void Guard::surveyRange(const Table &T) {
  SmallVector<std::pair<IndexRange, Value *>, 2> Loops;
  Value *Any = B.getTrue();
  for (auto [Side, Stride] : zip(T.Extent, T.Strides)) {
    Loops.push_back({V.extent(Side), V.polynomial(Stride)});
    Any = B.both(Any, B.atMost(B.index(1), Loops.back().first.Count));
  }
  unsigned Bits = T.Ty->getIntegerBitWidth();
  Value *Least = B.slot(T.Ty), *Most = B.slot(T.Ty);
  B.CreateStore(B.getInt(APInt::getSignedMaxValue(Bits)), Least);
  B.CreateStore(B.getInt(APInt::getSignedMinValue(Bits)), Most);
  std::function<void(size_t, Value *)> Visit = [&](size_t Dim, Value *Slot) {
    if (Dim == Loops.size()) {
      Value *Entry = entryAt(B, T, Slot);
      for (auto [End, Id] : {std::pair(Least, Intrinsic::smin),
                             std::pair(Most, Intrinsic::smax)})
        B.CreateStore(
            B.CreateBinaryIntrinsic(Id, B.CreateLoad(T.Ty, End), Entry), End);
      return;
    }
    IndexRange Side = Loops[Dim].first;
    // Rows of a sparse matrix are short, so one vector at a time is enough.
    B.loop(
        B.index(0),
        [&](Value *Step) { return B.CreateICmpSLT(Step, Side.Count); },
        B.index(1),
        [&](Value *Step) {
          Visit(Dim + 1, B.CreatePtrAdd(Slot, B.times(B.plus(Side.First, Step),
                                                      Loops[Dim].second)));
        },
        {B.property("llvm.loop.unroll.disable"),
         B.property("llvm.loop.interleave.count", 1)});
  };
  Visit(0, B.CreatePtrAdd(V.invariant(T.Base), V.polynomial(T.Offset)));
  for (auto [Id, End] : {std::pair(T.Least, Least), std::pair(T.Most, Most)})
    if (Id)
      V.define(*Id,
               B.pick(Any,
                      B.CreateSExt(B.CreateLoad(T.Ty, End), B.getInt64Ty()),
                      B.index(0)));
}

/// Finds the run around the middle of \p T in which each entry is one more than
/// the last, and returns its ends.
Interval Guard::surveyRun(const Table &T) {
  IndexRange All = V.extent(T.Extent[0]);
  Value *Start = B.CreatePtrAdd(V.invariant(T.Base), V.polynomial(T.Offset));
  Value *Stride = V.polynomial(T.Strides[0]);
  auto ShiftAt = [&](Value *At) {
    Value *Entry = entryAt(B, T, B.CreatePtrAdd(Start, B.times(At, Stride)));
    return B.CreateSub(B.CreateSExt(Entry, B.getInt64Ty()), At);
  };
  auto Look = [&]() -> SmallVector<Value *> {
    Value *Middle = B.plus(All.First, B.floorDiv(All.Count, 2));
    SmallVector<Value *> Found = {ShiftAt(Middle)};
    for (int64_t Step : {-1, 1}) {
      Value *End = B.slot(B.getInt64Ty());
      B.CreateStore(Middle, End);
      auto Continues = [&](Value *At) {
        return B.chooseValue(
            B.CreateICmpULT(B.minus(At, All.First), All.Count),
            [&] { return B.CreateICmpEQ(ShiftAt(At), Found[0]); },
            [&] { return B.getFalse(); });
      };
      B.loop(
          B.plus(Middle, Step), Continues, B.index(Step),
          [&](Value *At) { B.CreateStore(At, End); }, B.coldProperties());
      Found.push_back(B.CreateLoad(B.getInt64Ty(), End));
    }
    return Found;
  };
  SmallVector<Value *> Found =
      B.choose(B.atMost(B.index(1), All.Count), Look,
               [&] { return SmallVector<Value *>(3, B.index(0)); });
  V.define(T.Straight.value().Shift, Found[0]);
  return {Found[1], Found[2]};
}

void Guard::runPrologue() {
  Scop Ahead = *S.Ahead.Code;
  ScheduleTree Order = originalSchedule(Ahead);
  Ast Code(Ahead, *Order, {});
  Values Own(Ahead, B, V.bindings());
  Own.computeInvariantsHere();
  Memory Mem(Own, Code);
  Mem.allocate(*this, 0, B.index(1));
  emitLoops(Own, Mem, Code);
  for (auto [Id, Result] : S.Ahead.Ends) {
    Value *Found = B.CreateLoad(Ahead.Arrays[Result].Ty, Mem.slotOf(Result));
    V.define(Id, B.CreateSExt(B.CreateFreeze(Found), B.getInt64Ty()));
  }
}

void Guard::surveyTables() {
  if (S.Ahead.Code)
    runPrologue();
  std::map<std::pair<unsigned, unsigned>, Interval> Runs;
  for (const Table &T : S.Tables) {
    if (!T.IsComputed && (T.Least || T.Most))
      surveyRange(T);
    if (!T.Straight)
      continue;
    Interval Own = surveyRun(T);
    auto [Shared, New] =
        Runs.try_emplace({T.Straight->First, T.Straight->Last}, Own);
    if (!New)
      Shared->second = {B.most(Shared->second.First, Own.First),
                        B.least(Shared->second.Last, Own.Last)};
  }
  for (auto [Ids, Run] : Runs) {
    V.define(Ids.first, Run.First);
    V.define(Ids.second, Run.Last);
  }
}

} // namespace polyloom
