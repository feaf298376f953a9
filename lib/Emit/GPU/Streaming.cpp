#include "Streaming.h"

#include "Grid.h"
#include "polyloom/Emit/Instance.h"

using namespace llvm;

namespace polyloom {

SmallVector<Range, 2> placesOf(const Scop &S, const Sweeps &Of, unsigned Dim) {
  isl::set All = isl::set::empty(setSpace(S.ctx(), 1));
  for (const Sweeps::Instances &Each : make_second_range(Of.Statements))
    All = All.unite(withoutDivisions(
        relationOf(Each.Where, {dimensionOn(Each.Where.space(), Dim + 1)})
            .range()));
  return rangesOf(S, All);
}

namespace {
class SweepEmitter {
public:
  SweepEmitter(Values &V, Memory &Mem, const DeviceScop &D, const Kernel &K);
  void run();

private:
  using Sweep = Sweeps::Sweep;
  /// Where a sweep keeps its rows: the newest register comes first.
  struct Version {
    SmallVector<Value *, 4> Own;
    Value *Shared = nullptr;
  };

  Type *typeOf(const Sweep &Each) const {
    return All.Fields[Each.FieldId].Cell.Ty;
  }
  Value *contains(const isl::set &Set, ArrayRef<Value *> At);
  Value *isWithin(const Halo &Margin, const Iterators &Place);
  Value *addressOf(const Sweeps::Field &F, const Iterators &Place, Value *Copy);
  Value *load(const Sweep &Each, const Iterators &Place);
  Value *inShared(unsigned Index, int64_t Age, int64_t Aside);
  Value *read(const Sweep &Each, const Sweeps::Input &In,
              ArrayRef<Value *> Offsets, SmallVector<int64_t, 3> Chosen = {});
  Value *compute(const Sweep &Each, const Iterators &TimeAndPlace);
  void advance(unsigned Index);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  const DeviceScop &D;
  const Kernel &K;
  const Sweeps &All;
  std::vector<Version> Versions;
  /// The first place of the strip, and that of the thread in the leading row.
  Iterators Origin, Lead;
  Value *Thread = nullptr;
};
} // namespace

SweepEmitter::SweepEmitter(Values &V, Memory &Mem, const DeviceScop &D,
                           const Kernel &K)
    : V(V), B(V.B), Mem(Mem), D(D), K(K), All(K.Fused.value()) {
  for (const Sweep &Each : All.InOrder) {
    Version &New = Versions.emplace_back();
    for (int64_t Left = Each.OwnRows; Left; --Left)
      B.CreateStore(Constant::getNullValue(typeOf(Each)),
                    New.Own.emplace_back(B.slot(typeOf(Each))));
    if (Each.SharedRows)
      New.Shared = sharedArray(B.module(), typeOf(Each),
                               Each.SharedRows * K.Width * K.Height);
  }
  size_t Rank = All.Strip.size();
  for (size_t Dim : seq(Rank)) {
    Lead.push_back(Origin.emplace_back(V.named(originName(Dim))));
    if (Dim)
      Lead[Dim] = B.plus(B.plus(Lead[Dim], All.Margin.Low[Dim]),
                         threadIndex(B, GridAxis(Rank - 1 - Dim)));
  }
  Thread =
      B.plus(B.times(threadIndex(B, GridY), K.Width), threadIndex(B, GridX));
}

Value *SweepEmitter::contains(const isl::set &Set, ArrayRef<Value *> At) {
  return V.contains(Set.gist_params(V.S.Context), At);
}

Value *SweepEmitter::isWithin(const Halo &Margin, const Iterators &Place) {
  Value *Holds = B.getTrue();
  for (size_t Dim : reverse(seq(Place.size()))) {
    Value *Offset = B.CreateTrunc(
        B.plus(B.minus(Place[Dim], Origin[Dim]), -Margin.Low[Dim]),
        B.getInt32Ty());
    Holds =
        B.both(Holds, B.CreateICmpULT(Offset, B.getInt32(All.Strip[Dim] +
                                                         Margin.width(Dim))));
  }
  return Holds;
}

/// In the second copy of the array if \p Copy, a truth, holds.
Value *SweepEmitter::addressOf(const Sweeps::Field &F, const Iterators &Place,
                               Value *Copy) {
  Value *Cell = Mem.address(F.Cell, {nullptr, Place});
  if (!All.Time)
    return Cell;
  return B.CreatePtrAdd(
      Cell, B.pick(Copy, V.invariant(D.Twins.at(F.Cell.ArrayId)), B.index(0)));
}

/// The second copy has only the places that are written.
Value *SweepEmitter::load(const Sweep &Each, const Iterators &Place) {
  const Sweeps::Field &F = All.Fields[Each.FieldId];
  auto Nothing = [&] { return Constant::getNullValue(F.Cell.Ty); };
  if (F.Dims.empty())
    return Nothing();
  return B.chooseValue(
      B.both(isWithin(Each.Needed, Place), contains(F.Existing.value(), Place)),
      [&] {
        Value *Copy =
            All.Time ? B.CreateIsNotNull(V.named(originName(copyLevel(All))))
                     : B.getFalse();
        Copy = B.both(Copy, contains(F.Written.value(), Place));
        return B.CreateAlignedLoad(F.Cell.Ty, addressOf(F, Place, Copy),
                                   D.alignmentOf(F.Cell));
      },
      Nothing);
}

/// In the row that sweep \p Index made \p Age rows ago, \p Aside from this
/// thread.
Value *SweepEmitter::inShared(unsigned Index, int64_t Age, int64_t Aside) {
  const Sweep &Of = All.InOrder[Index];
  Value *Row = B.CreateAnd(B.plus(Lead[0], -Age), Of.SharedRows - 1);
  return B.CreateGEP(
      typeOf(Of), Versions[Index].Shared,
      B.plus(B.plus(B.times(Row, K.Width * K.Height), Thread), Aside));
}

/// Where a subscript has cases, \p Offsets say which neighbour it means. \p
/// Chosen has the offsets along the first axes.
Value *SweepEmitter::read(const Sweep &Each, const Sweeps::Input &In,
                          ArrayRef<Value *> Offsets,
                          SmallVector<int64_t, 3> Chosen) {
  size_t Dim = Chosen.size();
  if (Dim == All.Strip.size()) {
    int64_t Age = Each.Lag - Chosen[0] - All.InOrder[In.From].Lag;
    int64_t Aside = Chosen.back() + (Dim > 2 ? Chosen[1] * K.Width : 0);
    return B.CreateLoad(typeOf(All.InOrder[In.From]),
                        In.At.crosses() ? inShared(In.From, Age, Aside)
                                        : Versions[In.From].Own[Age]);
  }
  Value *Result = nullptr;
  Chosen.emplace_back();
  for (int64_t Offset = In.At.Low[Dim]; Offset <= In.At.High[Dim]; ++Offset) {
    Chosen.back() = Offset;
    Value *Next = read(Each, In, Offsets, Chosen);
    Result = Result ? B.pick(B.CreateICmpEQ(Offsets[Dim], B.index(Offset)),
                             Next, Result)
                    : Next;
  }
  return Result;
}

Value *SweepEmitter::compute(const Sweep &Each, const Iterators &TimeAndPlace) {
  const Statement &Stmt = V.S.Statements[Each.Stmt.value()];
  Point P{nullptr};
  for (const isl::aff &F : All.Statements.at(Each.Stmt.value()).Iterators)
    P.At.push_back(V.affine(F, TimeAndPlace));
  Instance Own(V, Mem, Stmt, P);
  for (const Sweeps::Input &In : Each.Inputs) {
    if (!In.Read)
      continue;
    SmallVector<Value *, 3> Offsets;
    for (auto [Dim, Subscript] :
         enumerate(All.Fields[All.InOrder[In.From].FieldId].Dims))
      Offsets.push_back(
          B.minus(V.function(Stmt.Reads[*In.Read].Subscripts[Subscript], P.At),
                  TimeAndPlace[Dim + 1]));
    Value *Found = read(Each, In, Offsets);
    for (auto [Index, N] : enumerate(Stmt.Nodes))
      if (N.K == Node::Read && N.Id == *In.Read)
        Own.assume(Index, Found);
  }
  return Own.evaluate(Stmt.Value);
}

/// Has sweep \p Index make its next row.
void SweepEmitter::advance(unsigned Index) {
  const Sweep &Each = All.InOrder[Index];
  Iterators Place = Lead;
  Place[0] = B.plus(Place[0], -Each.Lag);
  Iterators When = Place;
  When.insert(When.begin(),
              All.Time ? B.plus(V.named(originName(timeLevel(All))), Each.Step)
                       : B.index(0));
  Value *Runs =
      Each.Stmt ? B.both(isWithin(Each.Needed, Place),
                         contains(All.Statements.at(*Each.Stmt).Where, When))
                : B.getFalse();
  Value *New = B.chooseValue(
      Runs, [&] { return compute(Each, When); },
      [&] {
        bool HasEarlier = !Each.Inputs.empty() && !Each.Inputs.back().Read;
        return HasEarlier ? read(Each, Each.Inputs.back(), {})
                          : load(Each, Place);
      });

  Version &Kept = Versions[Index];
  for (size_t Age = Kept.Own.size() - 1; Age > 0; --Age)
    B.CreateStore(B.CreateLoad(New->getType(), Kept.Own[Age - 1]),
                  Kept.Own[Age]);
  B.CreateStore(New, Kept.Own[0]);
  if (Kept.Shared)
    B.CreateStore(New, inShared(Index, 0, 0));
  if (!Each.IsStored)
    return;
  const Sweeps::Field &F = All.Fields[Each.FieldId];
  B.branch(B.both(isWithin(Halo(Place.size()), Place),
                  contains(F.Written.value(), Place)),
           [&] {
             Value *Copy =
                 All.Time ? B.CreateIsNull(V.named(originName(copyLevel(All))))
                          : nullptr;
             B.CreateAlignedStore(New, addressOf(F, Place, Copy),
                                  D.alignmentOf(F.Cell));
           });
}

void SweepEmitter::run() {
  int64_t First = 0, Last = 0;
  for (const Sweep &Each : All.InOrder) {
    First = std::min(First, Each.Needed.Low[0] + Each.Lag);
    Last = std::max(Last, Each.Needed.High[0] + Each.Lag);
  }
  Value *End = B.least(B.plus(Origin[0], All.Strip[0]), [&] {
    IndexRange Rows = V.extent(placesOf(V.S, All, 0));
    return B.plus(Rows.First, Rows.Count);
  }());
  B.coldLoop(B.plus(Origin[0], First), B.plus(End, Last - 1), 1,
             [&](Value *Row) {
               Lead[0] = Row;
               for (unsigned Index : seq(All.InOrder.size()))
                 advance(Index);
               if (any_of(Versions, std::mem_fn(&Version::Shared)))
                 barrier(B);
             });
}

void emitSweeps(Values &V, Memory &Mem, const DeviceScop &D, const Kernel &K) {
  SweepEmitter(V, Mem, D, K).run();
}

} // namespace polyloom
