#include "StatementInfo.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Reductions.h"
#include "polyloom/Model/Sizes.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

namespace {
struct OperationTime {
  double Throughput, Latency;
};
} // namespace

/// Cycles on a current out-of-order core with two vector pipes.
static OperationTime timingOf(const Instruction &I, const Machine &M) {
  bool Double = I.getType()->isDoubleTy();
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID Id = Intrinsic ? Intrinsic->getIntrinsicID() : 0;
  if (Id == Intrinsic::sqrt || isCheckedRoot(I))
    return {Double ? 9.0 : 5.5, Double ? 20.0 : 14.0};
  if (Id == Intrinsic::fmuladd || Id == Intrinsic::fma)
    return {M.HasFma ? 0.5 : 0.7, M.HasFma ? 4.0 : 3.0};
  if (isa<CallInst>(I))
    return hasVectorForm(
               {Node::Op, I.getType(), 0, {}, const_cast<Instruction *>(&I)})
               ? OperationTime{0.4, 2}
               : OperationTime{20, 40};
  switch (I.getOpcode()) {
  case Instruction::FDiv:
    return {Double ? 4.5 : 3.5, 13};
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem:
    return isa<ConstantInt>(I.getOperand(1)) ? OperationTime{2, 6}
                                             : OperationTime{7, 14};
  case Instruction::FNeg:
  case Instruction::Trunc:
  case Instruction::Freeze:
    return {0.05, 0};
  case Instruction::Mul:
    return {0.7, 3};
  default:
    return I.getType()->isFloatingPointTy() ? OperationTime{0.4, 3}
                                            : OperationTime{0.3, 1};
  }
}

static AccessPattern patternOf(const Scop &S, const Access &A, unsigned Dims) {
  const Array &Arr = S.Arrays[A.ArrayId];
  AccessPattern Result{A.ArrayId};
  Result.CellBytes = Arr.K == Array::Temporary
                         ? std::max(1U, A.Ty->getScalarSizeInBits() / 8)
                         : double(Arr.Strides.back().coefficient({}));
  Result.Bytes = Result.CellBytes * A.Cells;
  Result.Moves = iteratorsOf(A, Dims);
  unsigned Irregular = 0;
  for (const isl::pw_aff &Subscript : A.Subscripts) {
    isl::aff F = piecesOf(Subscript).front().Value;
    SmallVector<int64_t, 4> &Row = Result.Factors.emplace_back();
    Result.Divides |= Dims && dividesBy(F, Dims - 1);
    isl::val Offset = F.constant_val();
    Result.Offsets.push_back(Offset.is_int() ? toInt(Offset) : 0);
    for (unsigned Dim = 0; Dim < Dims; ++Dim) {
      bool Odd = Subscript.n_piece() > 1 || F.involves_locals();
      Row.push_back(Odd ? involves(Subscript, Dim)
                        : coefficientOf(F, isl_dim_in, Dim));
      if (Row.back() && (Odd || &Subscript != &A.Subscripts.back()))
        Irregular |= 1U << Dim;
    }
  }
  // Buffers that take turns all stay in use.
  if (Arr.K == Array::Alternating)
    fill(Result.Factors[0], 0);
  for (unsigned Dim = 0; Dim < Dims && !A.Subscripts.empty(); ++Dim)
    if (std::abs(Result.Factors.back()[Dim]) == A.Cells)
      Result.Adjacent |= 1U << Dim & ~Irregular;
    else if (Result.Factors.back()[Dim] > 1 &&
             Result.Factors.back()[Dim] <= MaxInterleaving)
      Result.Interleaved |= 1U << Dim & ~Irregular;
  return Result;
}

using Numbering = std::map<std::vector<int64_t>, unsigned>;

/// Value numbers for the nodes of \p Stmt.
static std::vector<unsigned> numberNodes(const Scop &S, const Statement &Stmt,
                                         Numbering &Known) {
  std::vector<unsigned> Numbers;
  for (const Node &N : Stmt.Nodes) {
    std::vector<int64_t> Key = {N.K};
    if (N.K == Node::Read) {
      AccessPattern Read = patternOf(S, Stmt.Reads[N.Id], Stmt.depth());
      Key.push_back(Read.ArrayId);
      append_range(Key, Stmt.Loops);
      append_range(Key, Read.Offsets);
      for (ArrayRef<int64_t> Row : Read.Factors)
        append_range(Key, Row);
    } else {
      Key.push_back(N.Operation          ? N.Operation->getOpcode()
                    : N.K == Node::Fixed ? N.Id
                                         : Known.size());
    }
    for (unsigned Operand : N.Operands)
      Key.push_back(Numbers[Operand]);
    Numbers.push_back(Known.try_emplace(Key, Known.size()).first->second);
  }
  return Numbers;
}

static StatementInfo infoOf(const Scop &S, const Statement &Whole,
                            const Machine &M, Numbering &Known) {
  Statement Stmt = Whole.interior();
  StatementInfo P;
  P.Reorderable = reductionOf(Stmt).has_value();
  P.Guarded = Stmt.Guard.has_value();
  std::vector<unsigned> Moves = Stmt.iteratorsOfNodes();
  P.Skips = Stmt.skip() && !Stmt.Probed;
  P.Frequency = P.Guarded && !P.Skips ? 0.25 : 1;
  std::vector<unsigned> Numbers = numberNodes(S, Stmt, Known);
  std::vector<double> Latency(Stmt.Nodes.size());
  for (unsigned Index = Stmt.Nodes.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    OperationTime T = N.K == Node::Op      ? timingOf(*N.Operation, M)
                      : N.K == Node::Index ? OperationTime{0.25, 0}
                                           : OperationTime{0, 0};
    for (unsigned Operand : N.Operands)
      Latency[Operand] = std::max(Latency[Operand], Latency[Index] + T.Latency);
    bool Vector = hasVectorForm(N) || N.K == Node::Fixed;
    if (const auto *Test = dyn_cast_or_null<FCmpInst>(N.Operation);
        Test && P.Guarded && Test->getPredicate() == CmpInst::FCMP_UNO)
      P.Frequency = 0.01;
    P.LoopVectorizable &= Vector || N.Ty->isPointerTy();
    if (Vector && N.K != Node::Index && N.K != Node::Fixed)
      P.Bits = std::max(P.Bits, N.Ty->getScalarSizeInBits());
    if (T.Throughput > 0)
      P.Arithmetic.push_back({Moves[Index], T.Throughput, Numbers[Index]});
    if (N.K != Node::Read)
      continue;
    AccessPattern &Read =
        P.Accesses.emplace_back(patternOf(S, Stmt.Reads[N.Id], Stmt.depth()));
    Read.Moves = Moves[Index];
    Read.Number = Numbers[Index];
    Read.Latency = Latency[Index];
    Read.Piecewise = any_of(Whole.Reads[N.Id].Subscripts,
                            [](auto &F) { return F.n_piece() > 1; }) &&
                     Whole.Interior;
  }
  P.Accesses.push_back(patternOf(S, Stmt.Write, Stmt.depth()));
  P.Accesses.back().Writes = true;
  P.Bits =
      std::max(P.Bits, std::min(64U, Stmt.Write.Ty->getScalarSizeInBits()));

  P.TileVectorizable = runsInVectors(Stmt);
  return P;
}

static void findCouplings(StatementInfo &P, const Statement &Stmt,
                          const Middle &M) {
  for (const isl::basic_set &Part : disjunctsOf(withoutDivisions(Stmt.Domain)))
    for (const Constraint &C : constraintsOf(Part))
      if (unsigned Dims = iteratorsOf({0, {C.Value}}, Stmt.depth());
          popcount(Dims) > 1) {
        isl::val Slack = relationOf(M.Point, {C.Value}).range().dim_max_val(0);
        P.Coupled.push_back({Dims, Slack.abs().le(M.Counts[Log2_32(Dims)])});
        for (unsigned Dim = 0; Dim < Log2_32(Dims); ++Dim)
          if (P.Coupled.back().Binds &&
              std::abs(coefficientOf(C.Value, isl_dim_in, Dim)) >= 4)
            P.TileLoops |= 1U << Dim;
      }
}

static std::set<std::string> offsetsOf(const isl::set &Domain, unsigned Dim) {
  auto ParametersOf = [](const isl::pw_aff &End) {
    std::set<std::string> Names;
    for (const Piece &P : piecesOf(End))
      for (const std::string &Name : parametersOf(isl::pw_aff(P.Value)))
        Names.insert(Name);
    return Names;
  };
  std::set<std::string> Low = ParametersOf(lowestOf(Domain, Dim));
  return Low.empty() || ParametersOf(highestOf(Domain, Dim)).empty()
             ? std::set<std::string>()
             : Low;
}

std::vector<StatementInfo> describeStatements(const Scop &S, const Machine &M) {
  constexpr int64_t Small = 256, Large = 1024;
  isl::set Samples[] = {sampleParameters(S, Small), sampleParameters(S, Large)};
  std::vector<StatementInfo> Infos;
  Numbering Known;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    StatementInfo &P = Infos.emplace_back(infoOf(S, Stmt, M, Known));
    if (Index > 0 && S.Statements[Index - 1].Loops == Stmt.Loops &&
        S.Statements[Index - 1].Domain.is_equal(Stmt.Domain)) {
      P.Counts = Infos[Index - 1].Counts;
      P.Coupled = Infos[Index - 1].Coupled;
      P.TileLoops = Infos[Index - 1].TileLoops;
      P.Offsets = Infos[Index - 1].Offsets;
      continue;
    }
    std::optional<Middle> A =
        middleOf(Stmt.Domain.intersect_params(Samples[0]));
    std::optional<Middle> B =
        middleOf(Stmt.Domain.intersect_params(Samples[1]));
    if (B)
      findCouplings(P, Stmt, *B);
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim) {
      double X = A ? double(A->Counts[Dim]) : 1;
      double Y = B ? double(B->Counts[Dim]) : 1;
      double Slope = std::max(0.0, (Y - X) / (Large - Small));
      P.Counts.push_back({Slope, X - Slope * Small});
      P.Offsets.push_back(offsetsOf(Stmt.Domain, Dim));
    }
  }
  return Infos;
}

double typicalSize(const Scop &S) {
  size_t Rank = 0;
  for (const Array &A : S.Arrays)
    Rank = std::max(Rank, A.Strides.size() - (A.K == Array::Alternating));
  return Rank <= 2 ? 2000 : Rank == 3 ? 200 : 64;
}

} // namespace polyloom
