#include "StatementInfo.h"

#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Groups.h"
#include "polyloom/Model/Reductions.h"
#include "polyloom/Model/Sizes.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

/// The lengths of a loop in the two samples.
constexpr int64_t SmallSample = 256, LargeSample = 1024;
/// The guessed length of a loop over matrices, over cubes, and over more.
constexpr double TypicalSizes[] = {2000, 200, 64},
                 CachedSizes[] = {250, 64, 32}, SmallSizes[] = {32, 24, 16};
/// A loop with a large step, as over frames of a signal, is still taken to have
/// this share of that length.
constexpr double LeastSlope = 0.125;
/// How often a guard is taken to hold, and one that tests for NaN.
constexpr double GuardFrequency = 0.25, NaNFrequency = 0.01;
/// An iterator that moves the range of another this far runs over tiles.
constexpr int64_t LeastSourceTile = 4;

SampleSizes::SampleSizes(const Scop &S)
    : Small(sampleParameters(S, SmallSample)),
      Large(sampleParameters(S, LargeSample)) {}

static bool sumsNarrowly(const Statement &Stmt) {
  auto Is = [&](unsigned Index, unsigned Opcode) {
    const Instruction *I = Stmt.Nodes[Index].Operation;
    return I && I->getOpcode() == Opcode;
  };
  auto Widens = [&](unsigned Index, unsigned Opcode, unsigned Bits) {
    return Is(Index, Opcode) &&
           all_of(Stmt.Nodes[Index].Operands, [&](unsigned X) {
             return (Is(X, Instruction::SExt) || Is(X, Instruction::ZExt)) &&
                    Stmt.Nodes[Stmt.Nodes[X].Operands[0]]
                            .Ty->getScalarSizeInBits() <=
                        (Is(X, Instruction::ZExt) ? CHAR_BIT : Bits);
           });
  };
  return Stmt.Write.Ty->isIntegerTy(32) && Is(Stmt.Value, Instruction::Add) &&
         any_of(Stmt.Nodes[Stmt.Value].Operands, [&](unsigned Term) {
           const Node &N = Stmt.Nodes[Term];
           const auto *Call = dyn_cast_or_null<CallInst>(N.Operation);
           return Call && Call->getIntrinsicID() == Intrinsic::abs
                      ? Widens(N.Operands[0], Instruction::Sub, CHAR_BIT)
                      : Widens(Term, Instruction::Mul, 2 * CHAR_BIT);
         });
}

/// Whether the back end may have the two wait for one operation only, by taking
/// the term that comes late last.
static bool regroups(const Node &User, const Node &Operand) {
  return User.Operation && Operand.Operation && User.Ty->isFloatingPointTy() &&
         User.Operation->isAssociative() &&
         Operand.Operation->isAssociative() &&
         User.Operation->getOpcode() == Operand.Operation->getOpcode();
}

StatementInfo::StatementInfo(const Scop &S, const Statement &Stmt,
                             const Weights &Costs, Numbering &Known)
    : StatementBody(S, Stmt.interior(), Known), Latency(Stmt.Nodes.size()),
      Reorderable(reductionOf(Stmt.interior())),
      SumsNarrowly(Reorderable && sumsNarrowly(Stmt)),
      Skips(Stmt.skip() && !Stmt.Probed && !endingDims(S, Stmt)) {
  Frequency = Guarded && !Skips && !OnlyRuns ? GuardFrequency : 1;
  for (size_t Index = Stmt.Nodes.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    std::optional<Feature> Kind = featureOf(N);
    for (unsigned Operand : N.Operands)
      Latency[Operand] =
          std::max(Latency[Operand],
                   Latency[Index] + (Kind && !regroups(N, Stmt.Nodes[Operand])
                                         ? Costs.Latency[*Kind]
                                         : 0));
    if (const auto *Test = dyn_cast_or_null<FCmpInst>(N.Operation);
        Test && Guarded && Test->getPredicate() == CmpInst::FCMP_UNO)
      Frequency = NaNFrequency;
  }
  if (!Stmt.Interior)
    return;
  std::vector<unsigned> Moves = Stmt.iteratorsOfNodes();
  for (AccessPattern &Read : drop_end(Accesses)) {
    const Access &A = Stmt.Reads[Stmt.Nodes[Read.NodeId].Id];
    Read.Piecewise =
        (A.Unknown && Moves[A.Address.value()] & ~Read.Irregular) ||
        any_of(A.Subscripts, [](auto &F) { return F.n_piece() > 1; });
  }
}

double StatementInfo::volume(double Size) const {
  double Product = 1;
  for (unsigned Dim = 0; Dim < Counts.size(); ++Dim)
    Product *= count(Dim, Size);
  return Product;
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
              std::abs(coefficientOf(C.Value, isl_dim_in, Dim)) >=
                  LeastSourceTile)
            P.TileLoops |= 1U << Dim;
      }
}

static int64_t constantOf(const isl::pw_aff &End) {
  if (End.n_piece() != 1)
    return 0;
  isl::aff Value = piecesOf(End).front().Value;
  return Value.is_cst() && Value.constant_val().is_int()
             ? toInt(Value.constant_val())
             : 0;
}

static std::set<std::string> offsetsOf(const isl::set &Domain, unsigned Dim,
                                       const isl::pw_aff &Lowest) {
  auto ParametersOf = [](const isl::pw_aff &End) {
    std::set<std::string> Names;
    for (const Piece &P : piecesOf(End))
      for (const std::string &Name : parametersOf(isl::pw_aff(P.Value)))
        Names.insert(Name);
    return Names;
  };
  std::set<std::string> Low = ParametersOf(Lowest);
  return Low.empty() || ParametersOf(highestOf(Domain, Dim)).empty()
             ? std::set<std::string>()
             : Low;
}

/// Groups are too short to count as rows, and lie one after another.
static void joinGroups(const Scop &S, const Groups &Grouped, AccessPattern &A) {
  ArrayRef<Polynomial> Strides = S.Arrays[A.ArrayId].Strides;
  for (auto [Stride, Row] : zip(Strides, A.Factors))
    if (Stride == Strides.back() * Polynomial::atom(Grouped.Size))
      for (auto [Inner, Outer] : zip(A.Factors.back(), Row))
        Inner += TypicalGroup * std::exchange(Outer, 0);
}

std::vector<StatementInfo> describeStatements(const Scop &S, const Machine &M,
                                              const SampleSizes &Samples) {
  std::vector<StatementInfo> Infos;
  StatementBody::Numbering Known;
  std::optional<Groups> Grouped = groupsOf(S);
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    StatementInfo &P = Infos.emplace_back(
        S, Stmt.picksByPlace() ? Stmt.interior() : Stmt, M.Costs, Known);
    P.InGroup = Grouped && Stmt.depth() &&
                is_contained(Grouped->Loops, Stmt.Loops.back());
    if (Grouped)
      for (AccessPattern &A : P.Accesses)
        joinGroups(S, *Grouped, A);
    if (Index > 0 && S.Statements[Index - 1].Loops == Stmt.Loops &&
        S.Statements[Index - 1].Domain.is_equal(Stmt.Domain)) {
      P.Counts = Infos[Index - 1].Counts;
      P.Coupled = Infos[Index - 1].Coupled;
      P.TileLoops = Infos[Index - 1].TileLoops;
      P.Firsts = Infos[Index - 1].Firsts;
      P.Offsets = Infos[Index - 1].Offsets;
      continue;
    }
    std::optional<Middle> A =
        middleOf(Stmt.Domain.intersect_params(Samples.Small));
    std::optional<Middle> B =
        middleOf(Stmt.Domain.intersect_params(Samples.Large));
    if (B)
      findCouplings(P, Stmt, *B);
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim) {
      double X = A ? double(A->Counts[Dim]) : 1;
      double Y = B ? double(B->Counts[Dim]) : 1;
      double Slope = std::max(0.0, (Y - X) / (LargeSample - SmallSample));
      double Offset = X - Slope * SmallSample;
      if (Slope > 0 && Slope < LeastSlope && !(P.TileLoops >> Dim & 1))
        std::tie(Slope, Offset) = std::pair(LeastSlope, 0.0);
      if (endingDims(S, Stmt) >> Dim & 1)
        std::tie(Slope, Offset) =
            std::pair(0.0, std::min<double>(X, TypicalRounds));
      P.Counts.push_back({Slope, Offset});
      isl::pw_aff Lowest = lowestOf(Stmt.Domain, Dim);
      P.Firsts.push_back(constantOf(Lowest));
      P.Offsets.push_back(offsetsOf(Stmt.Domain, Dim, Lowest));
    }
  }
  return Infos;
}

static double sizeAmong(ArrayRef<double> Sizes, const Scop &S) {
  size_t Rank = 2;
  for (const Array &A : S.Arrays)
    Rank = std::max(Rank, A.Strides.size() - (A.K == Array::Alternating));
  return Sizes[std::min(Rank - 2, Sizes.size() - 1)];
}

double typicalSize(const Scop &S) {
  // Prices are not fitted outside this range.
  return S.SeenSize ? std::clamp(*S.SeenSize, sizeAmong(SmallSizes, S) / 2,
                                 16 * sizeAmong(TypicalSizes, S))
                    : sizeAmong(TypicalSizes, S);
}
double cachedSize(const Scop &S) {
  return std::min(typicalSize(S), sizeAmong(CachedSizes, S));
}
double smallSize(const Scop &S) {
  return std::min(typicalSize(S), sizeAmong(SmallSizes, S));
}

} // namespace polyloom
