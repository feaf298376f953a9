#include "History.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polyloom {

History::History(Memory &Mem, CodeBuilder &B, const BodyPlan &Plan)
    : Mem(Mem), B(B) {
  for (const BodyPlan::Part &P : Plan.Parts)
    for (const BodyPlan::Transfer &T : P.Transfers) {
      if (T.Replaced)
        Draining = std::max(Draining, T.Passed.Steps);
      if (T.K != BodyPlan::Transfer::Relayed)
        continue;
      int64_t &Age = Oldest[T.Of->ArrayId];
      Age = std::max(Age, T.Passed.Steps);
      Filling = std::max(Filling, Age);
    }
}

AllocaInst *History::slotOf(const Access &A, unsigned Lanes, int64_t Place,
                            int64_t Age) {
  SmallVector<AllocaInst *> &Ages = Slots[{A.ArrayId, Place}];
  while (int64_t(Ages.size()) <= Oldest.at(A.ArrayId))
    Ages.push_back(B.slot(FixedVectorType::get(Mem.storedType(A), Lanes)));
  return Ages[Age];
}

void History::record(const LaneCells &Cells, Value *Stored) {
  if (Oldest.count(Cells.Of.ArrayId))
    B.CreateStore(Stored,
                  slotOf(Cells.Of, Cells.Lanes, Cells.First.Lanes.back(), 0));
}

Value *History::load(const BodyPlan::Transfer &How, const LaneCells &Cells) {
  const Access &A = Cells.Of;
  auto At = [&](int64_t Place) {
    AllocaInst *Slot = slotOf(A, Cells.Lanes, Place, How.Passed.Steps);
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  };
  int64_t Place = Cells.First.Lanes.back();
  auto Shift = unsigned(How.Passed.Lanes);
  Value *Own = At(Place);
  if (!Shift)
    return Own;
  Value *Above = Place ? At(Place - Cells.Lanes) : nullptr;
  // The rows above the first are finished, and in memory.
  for (unsigned Lane = 0; !Place && Lane < Shift; ++Lane) {
    Instruction *One = B.CreateAlignedLoad(
        Mem.storedType(A), Cells.AddressOf(Lane, true), Mem.alignment(A));
    if (!Cells.Mask)
      Mem.describe(One, A);
    Above = Lane ? B.CreateInsertElement(Above, One, Cells.Lanes - Shift + Lane)
                 : B.CreateVectorSplat(Cells.Lanes, One);
  }
  return B.CreateShuffleVector(
      Above, Own, createSequentialMask(Cells.Lanes - Shift, Cells.Lanes, 0));
}

void History::storeLast(const BodyPlan::Transfer &How, const LaneCells &Cells,
                        Value *Stored) {
  int64_t Width = Cells.First.Of->Block->Axes.back().Step;
  for (unsigned Lane = 0; Lane < Cells.Lanes; ++Lane)
    if (Cells.First.Lanes.back() + Lane + How.Passed.Lanes >= Width)
      Mem.describe(B.CreateAlignedStore(B.CreateExtractElement(Stored, Lane),
                                        Cells.AddressOf(Lane, false),
                                        Mem.alignment(Cells.Of)),
                   Cells.Of);
}

void History::advance() {
  for (ArrayRef<AllocaInst *> Ages : make_second_range(Slots))
    for (size_t Age = Ages.size() - 1; Age > 0; --Age)
      B.CreateStore(B.CreateLoad(Ages[Age]->getAllocatedType(), Ages[Age - 1]),
                    Ages[Age]);
}

} // namespace polyloom
