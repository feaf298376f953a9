#include "Footprints.h"

#include "polyloom/Model/DataFlow.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

/// The size of the variable that \p A starts at, or zero.
static int64_t objectBytes(const Scop &S, const Array &A,
                           const DataLayout &DL) {
  const Invariant &Base = S.Invariants[A.Bases[0]];
  uint64_t Bytes = 0;
  bool Known = A.K == Array::Memory && Base.K == Invariant::LiveIn &&
               isa<GlobalVariable, AllocaInst>(Base.V) &&
               getObjectSize(Base.V, Bytes, DL, nullptr);
  return Known ? int64_t(Bytes) : 0;
}

static Footprint indirect(const Scop &S, const Array &A, const DataLayout &DL) {
  Footprint F;
  F.MayBeUnmapped = true;
  F.Masked = A.Written;
  F.HasSpan = A.K == Array::Memory && !A.Unbounded;
  F.ObjectBytes = F.HasSpan ? 0 : objectBytes(S, A, DL);
  if ((A.Written && A.Listed.empty()) || (!F.HasSpan && !F.ObjectBytes))
    throw Unsupported("which elements of " + A.Name + " it " +
                      (A.Written ? "writes" : "reads") +
                      " depends on the data");
  return F;
}

static Footprint inMemory(const Scop &S, unsigned Id) {
  const Array &A = S.Arrays[Id];
  Footprint F;
  append_range(F.Dims, seq<unsigned>(A.Extent.size()));
  append_range(F.Box, A.Extent);
  F.CellBytes = A.Strides.back().coefficient({});

  isl::set In = isl::set::empty(setSpace(S.ctx(), F.Dims.size()));
  isl::set Out = In, Written = In, Read = In, MayRead = In;
  auto Add = [&](isl::set &To, const isl::set &Cells) {
    To = To.unite(Cells.intersect_params(S.Context)).coalesce();
  };
  for (const Effect &Use : effectsOn(S, Id)) {
    isl::set All = cellsOf(S, Use).range();
    if (Use.writes()) {
      Add(Use.isCertain() ? Written : Out, All);
      continue;
    }
    if (A.isLiveIn() && !All.intersect_params(S.Context).is_subset(In))
      Add(In, exposedCells(S, Use));
    Add(Use.isCertain() ? Read : MayRead, All);
  }
  F.Masked = !Out.is_subset(Written);
  Add(Out, Written);
  F.MayBeUnmapped = !MayRead.is_subset(Read.unite(Written));
  F.HasSpan = A.K == Array::Memory;
  if (!In.is_empty())
    F.In = In;
  if (!Out.is_empty())
    F.Out = Out;
  return F;
}

bool touchesBelow(const Scop &S, const ScheduleNode &N, unsigned ArrayId) {
  return any_of(leavesOf(N), [&](const ScheduleNode *Leaf) {
    return touches(S.Statements[Leaf->Stmt], ArrayId);
  });
}

namespace {
/// The loops around all users of an array, and their kernel if they share one.
struct Surroundings {
  SmallVector<const Axis *> Loops;
  size_t HostLoops = 0;
  const Kernel *Inside = nullptr;
};
} // namespace

static Surroundings surroundingsOf(const Scop &S, unsigned Id,
                                   const Plan &Map) {
  auto Uses = [&](const ScheduleTree &N) { return touchesBelow(S, *N, Id); };
  Surroundings Result;
  for (const ScheduleNode *N = Map.Root.get(); N;) {
    if (std::optional<unsigned> Index = Map.kernelAt(*N))
      Result.Inside = &Map.Kernels[*Index];
    if (N->K == ScheduleNode::Loop) {
      Result.Loops.push_back(&N->Axes[0]);
      Result.HostLoops += !Result.Inside;
    }
    N = count_if(N->Children, Uses) == 1 ? find_if(N->Children, Uses)->get()
                                         : nullptr;
  }
  return Result;
}

/// From the copies of the temporary \p Id to the positions in \p Loops at which
/// they are used.
static isl::map usesOf(const Scop &S, unsigned Id,
                       ArrayRef<const Axis *> Loops) {
  std::optional<isl::map> Uses;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    if (!touches(Stmt, Id))
      continue;
    isl::set Domain = Stmt.Domain.intersect_params(S.Context);
    SmallVector<isl::pw_aff> Positions;
    for (const Axis *A : Loops)
      Positions.push_back(A->At.at(Index).on(Domain.space()));
    isl::map Own =
        relationOf(Domain, S.temporaryAccess(Id, Stmt.depth()).Subscripts)
            .reverse()
            .apply_range(relationOf(Domain, Positions));
    Uses = Uses ? Uses->unite(Own).coalesce() : Own;
  }
  return Uses.value();
}

/// Copies that live in different iterations of a serial loop share a place.
static Footprint temporary(const Scop &S, unsigned Id, const Plan &Map,
                           const DataLayout &DL) {
  const Array &A = S.Arrays[Id];
  Surroundings Where = surroundingsOf(S, Id, Map);
  ArrayRef<const Axis *> Loops = Where.Loops;
  while (!usesOf(S, Id, Loops).is_single_valued())
    Loops = Loops.drop_back();
  Footprint F;
  F.Private = Where.Inside && Loops.size() >= Where.Inside->Around.size() &&
              A.Extent.empty() && !A.isLiveOut() &&
              usesOf(S, Id, Loops).is_injective();
  if (F.Private)
    return F;

  F.CellBytes = int64_t(DL.getTypeAllocSize(A.Ty));
  F.GoesOnOnHost = any_of(Map.Kernels, [&](const Kernel &K) {
    return K.OnHost && touchesBelow(S, *K.Root, Id);
  });
  isl::map Live = usesOf(S, Id, Loops.take_front(Where.HostLoops)).reverse();
  isl::set Copies = Live.range().coalesce();
  for (unsigned Dim = 0; Dim < A.Depth; ++Dim)
    if (!Live.apply_range(relationOf(Copies.space().universe_set(),
                                     {dimensionOn(Copies.space(), Dim)}))
             .is_single_valued()) {
      F.Dims.push_back(Dim);
      F.Box.push_back({lowestOf(Copies, Dim), highestOf(Copies, Dim)});
    }
  append_range(F.Dims, seq<unsigned>(A.Depth, A.Depth + A.Extent.size()));
  append_range(F.Box, A.Extent);
  return F;
}

Footprints footprintsOf(const Scop &S, const Plan &Map, const DataLayout &DL) {
  Footprints All;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (any_of(S.Statements,
               [Id = Id](const Statement &Stmt) { return touches(Stmt, Id); }))
      All[Id] = A.K == Array::Temporary ? temporary(S, Id, Map, DL)
                : A.Indirect            ? indirect(S, A, DL)
                                        : inMemory(S, Id);
  for (const Statement &Stmt : S.Statements)
    for (const Access &A : Stmt.accesses())
      All[A.ArrayId].IsReused |=
          iteratorsOf(A, Stmt.depth()) + 1 != 1U << Stmt.depth();
  for (const Kernel &K : Map.Kernels)
    for (const Sweeps::Field &F :
         K.Fused ? ArrayRef(K.Fused->Fields) : ArrayRef<Sweeps::Field>())
      if (Footprint &Own = All[F.Cell.ArrayId]; F.Dims.empty())
        Own = {/*Private=*/true};
      else
        Own.HasTwin |= K.Fused->Time != nullptr;
  return All;
}

} // namespace polyloom
