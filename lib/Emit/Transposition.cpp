#include "Transposition.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polyloom {

/// The lowest address of the run of each lane.
SmallVector<Value *, 8> Transposition::starts(const BodyPlan::Row &R,
                                              const Access &A,
                                              const Point &First) {
  SmallVector<Value *, 8> Starts;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
    Value *At = Mem.address(A, First.moved(B, First.Lanes.size() - 1, Lane));
    Starts.push_back(
        R.Sign > 0 ? At : B.CreateGEP(A.Ty, At, B.index(1 - int64_t(Length))));
  }
  return Starts;
}

/// Transposes the square that each group of Length lanes makes with \p Vectors.
/// No element leaves its group, which suits vector units that work in halves.
SmallVector<Value *, 8>
Transposition::transposed(SmallVector<Value *, 8> Vectors) {
  unsigned Half = Length / 2;
  for (unsigned Round = 1; Round < Length; Round *= 2) {
    SmallVector<Value *, 8> Next;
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

Value *Transposition::load(const BodyPlan::Transfer &How, const Access &A,
                           const Point &First, function_ref<Value *()> Gather) {
  const BodyPlan::Row &R = Plan.Rows[How.Row];
  std::map<int64_t, Value *> &Cells = Known[{How.Row, First.Lanes}];
  int64_t Now = How.Ahead + Iteration;
  if (Cells.count(Now))
    return Cells[Now];
  // A neighbour's run, or the stores, will bring the rest of this one.
  if (Iteration > 0 || Cells.count(Now + 1) ||
      (R.Write > How.Ahead && R.Write < How.Ahead + Length))
    return Cells[Now] = Gather();

  SmallVector<Value *, 8> Starts = starts(R, A, First), Runs;
  for (unsigned Index = 0; Index < Length; ++Index) {
    SmallVector<Value *, 4> Parts;
    for (unsigned Lane = Index; Lane < Lanes; Lane += Length) {
      Instruction *Run = B.CreateAlignedLoad(FixedVectorType::get(A.Ty, Length),
                                             Starts[Lane], Mem.alignment(A));
      Mem.describe(Run, A);
      Parts.push_back(Run);
    }
    Runs.push_back(Parts.size() > 1 ? concatenateVectors(B, Parts) : Parts[0]);
  }
  for (auto [Index, Vector] : enumerate(transposed(Runs)))
    Cells.try_emplace(Now + int64_t(R.Sign > 0 ? Index : Length - 1 - Index),
                      Vector);
  return Cells[Now];
}

void Transposition::store(const BodyPlan::Transfer &How, const Access &A,
                          const Point &First, Value *Stored) {
  const BodyPlan::Row &R = Plan.Rows[How.Row];
  Known[{How.Row, First.Lanes}][How.Ahead + Iteration] = Stored;
  Held &Run = Pending[{How.Row, First.Lanes}];
  if (Iteration == 0)
    Run = {&A, starts(R, A, First)};
  Run.Vectors.insert(R.Sign > 0 ? Run.Vectors.end() : Run.Vectors.begin(),
                     Stored);
}

void Transposition::flush() {
  for (const Held &Run : make_second_range(Pending)) {
    SmallVector<Value *, 8> Runs = transposed(Run.Vectors);
    for (auto [Lane, Start] : enumerate(Run.Starts)) {
      Value *Own = B.CreateShuffleVector(
          Runs[Lane % Length],
          createSequentialMask(Lane / Length * Length, Length, 0));
      Mem.describe(B.CreateAlignedStore(Own, Start, Mem.alignment(*Run.Write)),
                   *Run.Write);
    }
  }
  Pending.clear();
  Known.clear();
}

} // namespace polyloom
