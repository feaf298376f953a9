#include "Transposition.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polyloom {

/// Transposes the squares that \p Vectors make with groups of as many lanes.
/// No element leaves its group, which suits vector units that work in halves.
static RunMover::Values transposed(CodeBuilder &B, RunMover::Values Vectors,
                                   unsigned Lanes) {
  unsigned Length = Vectors.size(), Half = Length / 2;
  for (unsigned Round = 1; Round < Length; Round *= 2) {
    RunMover::Values Next;
    for (unsigned Index = 0; Index < Length; ++Index) {
      SmallVector<int> Picks;
      for (unsigned Lane = 0; Lane < Lanes; ++Lane)
        Picks.push_back(int(Lane / Length * Length + Index % 2 * Half +
                            Lane % Length / 2 + Lane % 2 * Lanes));
      Next.push_back(B.CreateShuffleVector(Vectors[Index / 2],
                                           Vectors[Index / 2 + Half], Picks));
    }
    Vectors = Next;
  }
  return Vectors;
}

RunMover::Values RunMover::load(ArrayRef<Value *> Starts,
                                unsigned Length) const {
  Values Runs;
  for (unsigned Index = 0; Index < Length; ++Index) {
    SmallVector<Value *, 4> Parts;
    for (unsigned Lane = Index; Lane < Starts.size(); Lane += Length) {
      Instruction *Run = B.CreateAlignedLoad(
          FixedVectorType::get(Of.Ty, Length), Starts[Lane], Mem.alignment(Of));
      if (IsInside)
        Mem.describe(Run, Of);
      Parts.push_back(Run);
    }
    Runs.push_back(Parts.size() > 1 ? concatenateVectors(B, Parts) : Parts[0]);
  }
  return transposed(B, Runs, Starts.size());
}

void RunMover::store(ArrayRef<Value *> Starts, const Values &Vectors) const {
  unsigned Length = Vectors.size();
  Values Runs = transposed(B, Vectors, Starts.size());
  for (auto [Lane, Start] : enumerate(Starts)) {
    Value *Own = B.CreateShuffleVector(
        Runs[Lane % Length],
        createSequentialMask(Lane / Length * Length, Length, 0));
    Instruction *Run = B.CreateAlignedStore(Own, Start, Mem.alignment(Of));
    if (IsInside)
      Mem.describe(Run, Of);
  }
}

/// The lowest address of the run of each lane.
SmallVector<Value *, 8> Transposition::starts(const BodyPlan::Row &R,
                                              const LaneCells &Cells) {
  SmallVector<Value *, 8> Starts;
  for (unsigned Lane = 0; Lane < Cells.Lanes; ++Lane) {
    Value *At = Cells.AddressOf(Lane, false);
    Starts.push_back(R.Sign > 0 ? At
                                : B.CreateGEP(Cells.Of.Ty, At,
                                              B.index(1 - int64_t(Length))));
  }
  return Starts;
}

Value *Transposition::load(const BodyPlan::Transfer &How,
                           const LaneCells &Cells,
                           function_ref<Value *()> Gather) {
  const BodyPlan::Row &R = Plan.Rows[How.Row];
  std::map<int64_t, Value *> &Row = Known[{How.Row, Cells.First.Lanes}];
  int64_t Now = How.Ahead + Iteration;
  if (Row.count(Now))
    return Row[Now];
  // A neighbour's run, or the stores, will bring the rest of this one.
  if (Iteration > 0 || Row.count(Now + 1) ||
      (R.Write > How.Ahead && R.Write < How.Ahead + Length))
    return Row[Now] = Gather();

  for (auto [Index, Vector] :
       enumerate(RunMover{B, Mem, Cells.Of}.load(starts(R, Cells), Length)))
    Row.try_emplace(Now + int64_t(R.Sign > 0 ? Index : Length - 1 - Index),
                    Vector);
  return Row[Now];
}

void Transposition::store(const BodyPlan::Transfer &How, const LaneCells &Cells,
                          Value *Stored) {
  const BodyPlan::Row &R = Plan.Rows[How.Row];
  Known[{How.Row, Cells.First.Lanes}][How.Ahead + Iteration] = Stored;
  Held &Run = Pending[{How.Row, Cells.First.Lanes}];
  if (Iteration == 0)
    Run = {&Cells.Of, starts(R, Cells)};
  Run.Vectors.insert(R.Sign > 0 ? Run.Vectors.end() : Run.Vectors.begin(),
                     Stored);
}

void Transposition::flush() {
  for (const Held &Run : make_second_range(Pending))
    RunMover{B, Mem, *Run.Write}.store(Run.Starts, Run.Vectors);
  Pending.clear();
  Known.clear();
}

} // namespace polyloom
