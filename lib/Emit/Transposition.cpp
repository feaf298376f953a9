#include "Transposition.h"

#include "polyloom/Model/Operands.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polyloom {

/// The most operations that a run may be unrolled into.
constexpr size_t MaxRunOperations = 700;

static bool alwaysRunsInVectors(const Statement &Stmt) {
  return !Stmt.Guard && runsInVectors(Stmt) &&
         none_of(Stmt.Nodes, [](const Node &N) {
           return N.K == Node::AndThen || N.K == Node::OrElse;
         });
}

std::optional<int64_t> Transposition::distance(const Row &R, const Call &By,
                                               const Access &A) const {
  if (A.ArrayId != R.First->ArrayId || A.Ty != R.First->Ty ||
      By.Where != R.By->Where || By.Of->Directions != R.By->Of->Directions)
    return std::nullopt;
  int64_t Cells = 0;
  for (auto [Own, Theirs] : zip(A.Subscripts, R.First->Subscripts)) {
    isl::pw_aff Gap = Own.sub(Theirs);
    if (Cells || !Gap.isa_aff() || !Gap.as_aff().is_cst())
      return std::nullopt;
    Cells = toInt(Gap.as_aff().constant_val());
  }
  return Cells * R.Sign;
}

Transposition::Transposition(Memory &Mem, CodeBuilder &B, const Scop &S,
                             const ScheduleNode &Loop, ArrayRef<Call> Body)
    : Mem(Mem), B(B), Body(Body), Lanes(Body[0].Of->Block->Lanes) {
  const ScheduleNode &Block = *Body[0].Of->Block;
  std::set<unsigned> Unfit;
  size_t Size = 0;
  for (const Call &C : Body) {
    const Statement &Stmt = C.Of->Stmt;
    Size += Stmt.Nodes.size();
    std::optional<unsigned> Dim = Loop.Axes[0].At.at(C.Of->Origin).Dim;
    for (const Access &A :
         concat<const Access>(Stmt.Reads, ArrayRef(Stmt.Write))) {
      const Array &Arr = S.Arrays[A.ArrayId];
      if (Arr.K == Array::Temporary || Arr.Indirect)
        continue;
      std::optional<int64_t> Across =
          Mem.stride(A, *C.Of, C.Of->Directions.back());
      int64_t Along =
          Dim ? Mem.stride(A, *C.Of,
                           Position::iterator(*Dim, Stmt.depth()).Factors)
                    .value_or(0)
              : 0;
      bool Fits = !Across && std::abs(Along) == 1 && A.Cells == 1 &&
                  alwaysRunsInVectors(Stmt) &&
                  runLength(A.Ty->getScalarSizeInBits(), Lanes) > 1;
      Row *Same = find_if(Rows, [&](const Row &R) {
        return Fits && R.Sign == Along && distance(R, C, A);
      });
      if (Fits && Same == Rows.end())
        Same = &Rows.emplace_back(Row{&C, &A, Along});
      // What is held back must not be touched in any other way.
      bool Shares = count_if(Rows, [&](const Row &R) {
                      return R.First->ArrayId == A.ArrayId;
                    }) > 1;
      bool Writes = &A == &Stmt.Write;
      if (!Fits || Shares || Block.Axes.size() > 1 || (Writes && Same->Write))
        Unfit.insert(A.ArrayId);
      else if (Writes)
        Same->Write = distance(*Same, C, A);
    }
  }
  erase_if(Rows, [&](const Row &R) {
    return Unfit.count(R.First->ArrayId) && any_of(Body, [&](const Call &C) {
             return C.Of->Stmt.Write.ArrayId == R.First->ArrayId;
           });
  });

  for (const Axis &A : Block.Axes)
    Size *= A.Step;
  unsigned Longest = Rows.empty() ? 1 : Lanes;
  for (const Row &R : Rows)
    Longest = runLength(R.First->Ty->getScalarSizeInBits(), Longest);
  while (Longest > 1 && Size / Lanes * Longest > MaxRunOperations)
    Longest /= 2;
  Length = Longest;
}

std::pair<const Transposition::Row *, int64_t>
Transposition::find(const AstStatement &Of, const Access &A) const {
  const Call *By = find_if(Body, [&](const Call &C) { return C.Of == &Of; });
  for (const Row &R : Rows)
    if (std::optional<int64_t> Offset = distance(R, *By, A))
      return {&R, *Offset};
  return {nullptr, 0};
}

/// The lowest address of the run of each lane.
SmallVector<Value *, 8> Transposition::starts(const Row &R, const Access &A,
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

Value *Transposition::load(const Statement &Stmt, const Access &A,
                           const Point &First, function_ref<Value *()> Gather) {
  auto [R, Offset] = find(*First.Of, A);
  if (!R || !alwaysRunsInVectors(Stmt))
    return Gather();
  std::map<int64_t, Value *> &Cells = Known[{R, First.Lanes}];
  int64_t Now = Offset + Iteration;
  if (Cells.count(Now))
    return Cells[Now];
  // A neighbour's run, or the stores, will bring the rest of this one.
  if (Iteration > 0 || Cells.count(Now + 1) ||
      (R->Write > Offset && R->Write < Offset + Length))
    return Cells[Now] = Gather();

  SmallVector<Value *, 8> Starts = starts(*R, A, First), Runs;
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
    Cells.try_emplace(Now + int64_t(R->Sign > 0 ? Index : Length - 1 - Index),
                      Vector);
  return Cells[Now];
}

bool Transposition::store(const Access &A, const Point &First, Value *Stored) {
  auto [R, Offset] = find(*First.Of, A);
  if (!R)
    return false;
  Known[{R, First.Lanes}][Offset + Iteration] = Stored;
  Held &Run = Pending[{R, First.Lanes}];
  if (Iteration == 0)
    Run = {R->First, starts(*R, A, First)};
  Run.Vectors.insert(R->Sign > 0 ? Run.Vectors.end() : Run.Vectors.begin(),
                     Stored);
  return true;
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
