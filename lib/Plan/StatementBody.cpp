#include "polyloom/Plan/StatementBody.h"

#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Operands.h"

#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// All of \p Subscript but \p Offset and its multiples of iterators.
static std::string symbolicPartOf(const isl::pw_aff &Subscript,
                                  int64_t Offset) {
  isl::aff F = piecesOf(Subscript).front().Value;
  if (Subscript.n_piece() > 1 || F.involves_locals() ||
      !F.constant_val().is_int())
    return toString(Subscript.add_constant(-Offset));
  std::map<std::string, int64_t> Terms;
  for (unsigned Index = 0; Index < countOf(F, isl_dim_param); ++Index)
    if (int64_t Factor = coefficientOf(F, isl_dim_param, Index))
      Terms[isl_aff_get_dim_name(F.get(), isl_dim_param, Index)] = Factor;
  std::string Text;
  for (const auto &[Name, Factor] : Terms)
    Text += Name + "*" + std::to_string(Factor);
  return Text;
}

AccessPattern::AccessPattern(const Scop &S, const Access &A, unsigned Dims)
    : ArrayId(A.ArrayId), Ty(A.Ty), Cells(A.Cells),
      Moves(iteratorsOf(A, Dims)) {
  const Array &Arr = S.Arrays[ArrayId];
  CellBytes = Arr.K == Array::Temporary
                  ? std::max(1U, Ty->getScalarSizeInBits() / 8)
                  : double(Arr.Strides.back().coefficient({}));
  Bytes = CellBytes * Cells;
  for (const isl::pw_aff &Subscript : A.Subscripts) {
    isl::aff F = piecesOf(Subscript).front().Value;
    Divides |= Dims && dividesBy(F, Dims - 1);
    isl::val Offset = F.constant_val();
    Offsets.push_back(Offset.is_int() ? toInt(Offset) : 0);
    Symbolic += symbolicPartOf(Subscript, Offsets.back()) + ";";
    Direction &Row = Factors.emplace_back(Dims);
    for (unsigned Dim = 0; Dim < Dims; ++Dim) {
      if (!(Moves >> Dim & 1) || !involves(Subscript, Dim))
        continue;
      bool Linear = Subscript.n_piece() == 1 && !dividesBy(F, Dim);
      Row[Dim] = Linear ? coefficientOf(F, isl_dim_in, Dim) : 1;
      Irregular |= unsigned(!Linear) << Dim;
    }
  }
  // Buffers that take turns all stay in use.
  if (Arr.K == Array::Alternating)
    for (auto [Dim, Factor] : enumerate(Factors[0]))
      Irregular |= unsigned(std::exchange(Factor, 0) != 0) << Dim;
  for (unsigned Dim = 0; Dim < Dims; ++Dim) {
    int64_t Step = stride(Position::iterator(Dim, Dims).Factors).value_or(0);
    Adjacent |= unsigned(std::abs(Step) == 1) << Dim;
    Interleaved |= unsigned(Step > 1 && Step <= MaxInterleaving) << Dim;
  }
}

void AccessPattern::follow(const Access &A, unsigned Iterators) {
  Irregular |= Iterators;
  Moves |= Iterators;
  Adjacent &= ~Iterators;
  Interleaved &= ~Iterators;
  Listed = A.Unknown;
  if (Listed)
    for (auto [Dim, Factor] :
         enumerate(Factors[Factors.size() - 1 - Log2_32(A.Unknown)]))
      Factor = Factor ? Factor : Iterators >> Dim & 1;
}

std::optional<int64_t> AccessPattern::stride(ArrayRef<int64_t> Step,
                                             const Storage *Place,
                                             const ScheduleNode *Tile) const {
  using Copies = Storage::Copies;
  for (auto [Dim, Move] : enumerate(Step))
    if (Move && Irregular >> Dim & 1)
      return std::nullopt;
  if (Place && Place->Fleeting)
    return Tile != nullptr;
  // In the order of the layout, without the dimensions of no extent.
  ArrayRef<Copies> Dims = Place ? ArrayRef(Place->Dims) : ArrayRef<Copies>();
  SmallVector<int64_t, 4> Moved;
  for (auto [Index, Row] : enumerate(Factors))
    if (Index >= Dims.size() || Dims[Index].K >= Copies::PerTile)
      Moved.push_back(std::inner_product(Step.begin(), Step.end(), Row.begin(),
                                         int64_t(0)));
  for (const Axis &Along : Tile ? ArrayRef(Tile->Axes) : ArrayRef<Axis>())
    if (any_of(Dims, [&](const Copies &C) {
          return C.K == Copies::PerLane && C.Along == &Along;
        }))
      Moved.push_back(&Along == &Tile->Axes.back());
  if (Moved.empty())
    return 0;
  if (any_of(drop_end(Moved), [](int64_t X) { return X != 0; }) ||
      Moved.back() % int64_t(Cells))
    return std::nullopt;
  return Moved.back() / int64_t(Cells);
}

std::optional<Feature> featureOf(const Node &N) {
  if (N.K == Node::Pick)
    return Feature::IntegerOp;
  if (N.K != Node::Op)
    return N.K == Node::Index ? std::optional(Feature::IndexOp) : std::nullopt;
  const Instruction &I = *N.Operation;
  bool Double = N.Ty->isDoubleTy();
  const auto *Call = dyn_cast<CallInst>(&I);
  Intrinsic::ID Id = Call ? Call->getIntrinsicID() : 0;
  if (Id == Intrinsic::sqrt || isCheckedRoot(N))
    return Double ? Feature::DoubleRoot : Feature::FloatRoot;
  if (Id == Intrinsic::fmuladd || Id == Intrinsic::fma)
    return Feature::FusedOp;
  if (N.Math.has(MathFunction::InVectorLibrary))
    return Feature::VectorCall;
  if (Call)
    return hasVectorForm(N) ? Feature::IntrinsicOp : Feature::LibraryCall;
  if (I.isIntDivRem())
    return isa<ConstantInt>(I.getOperand(1)) ? Feature::ConstantDivide
                                             : Feature::IntegerDivide;
  switch (I.getOpcode()) {
  case Instruction::FDiv:
    return Double ? Feature::DoubleDivide : Feature::FloatDivide;
  case Instruction::FNeg:
  case Instruction::Trunc:
  case Instruction::Freeze:
    return Feature::TrivialOp;
  case Instruction::Mul:
    return N.Ty->isIntegerTy(64) ? Feature::WideMultiply : Feature::Multiply;
  default:
    return N.Ty->isFloatingPointTy() ? Feature::FloatOp : Feature::IntegerOp;
  }
}

/// For each node, the iterators of the conditions that it is evaluated under,
/// or none if every instance evaluates it.
static std::vector<unsigned> conditionsOf(const Statement &Stmt,
                                          ArrayRef<unsigned> Moves) {
  std::vector<unsigned> Under(Stmt.Nodes.size());
  std::vector<bool> Certain(Stmt.Nodes.size());
  Certain[Stmt.Guard.value_or(Stmt.Value)] = true;
  Under[Stmt.Value] = Stmt.Guard ? Moves[*Stmt.Guard] : 0;
  for (size_t Index = Under.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    if (Certain[Index])
      Under[Index] = 0;
    for (auto [Rank, Operand] : enumerate(N.Operands)) {
      bool Lazy = Rank > 0 && N.isLazy();
      Under[Operand] |= Under[Index] | (Lazy ? Moves[N.Operands[0]] : 0);
      Certain[Operand] = Certain[Operand] || (Certain[Index] && !Lazy);
    }
  }
  return Under;
}

namespace {
enum class Purpose { None, Table, Data };
} // namespace

/// What each node is needed for. Those that only look up subscripts in tables
/// do not decide the width of the lanes, and an interior has no use for some.
static std::vector<Purpose> purposesOf(const Statement &Stmt) {
  bool Listed = any_of(Stmt.accesses(), [](auto &A) { return A.Unknown; });
  std::vector<Purpose> All(Stmt.Nodes.size(),
                           Listed ? Purpose::None : Purpose::Data);
  if (Stmt.Write.Address)
    All[*Stmt.Write.Address] =
        Stmt.Write.Unknown ? Purpose::Table : Purpose::Data;
  All[Stmt.Value] = All[Stmt.Guard.value_or(Stmt.Value)] = Purpose::Data;
  for (size_t Index = All.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    bool LooksUp = N.K == Node::Read && Stmt.Reads[N.Id].Unknown;
    for (unsigned Operand : N.Operands)
      All[Operand] =
          std::max(All[Operand], std::min(All[Index], LooksUp ? Purpose::Table
                                                              : Purpose::Data));
  }
  return All;
}

/// When each node is evaluated.
static auto timesOf(const Statement &Stmt) {
  std::vector When(Stmt.Nodes.size(), AccessPattern::WithValue);
  if (Stmt.Guard)
    When[*Stmt.Guard] = AccessPattern::InGuard;
  for (size_t Index = When.size(); Index-- > 0;)
    for (auto [Rank, Operand] : enumerate(Stmt.Nodes[Index].Operands))
      if (When[Index] == AccessPattern::InGuard)
        When[Operand] = AccessPattern::InGuard;
      else if (When[Operand] != AccessPattern::InGuard &&
               (When[Index] == AccessPattern::Lazily ||
                (Rank > 0 && Stmt.Nodes[Index].isLazy())))
        When[Operand] = AccessPattern::Lazily;
  return When;
}

/// What tells \p N, which is no read, from other nodes with its operands.
static std::vector<int64_t> keyOf(const Node &N, size_t Unique) {
  if (!N.Operation)
    return {N.K == Node::Fixed || N.isLazy() ? N.Id : int64_t(Unique)};
  const Instruction &I = *N.Operation;
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto *Test = dyn_cast<CmpInst>(&I);
  bool IsPlain = Call ? Call->doesNotAccessMemory()
                      : !isa<GetElementPtrInst, ShuffleVectorInst,
                             ExtractValueInst, InsertValueInst>(I);
  return {I.getOpcode(), !IsPlain ? int64_t(Unique)
                         : Call   ? intptr_t(Call->getCalledOperand())
                         : Test   ? int64_t(Test->getPredicate())
                                  : 0};
}

StatementBody::StatementBody(const Scop &S, const Statement &Stmt,
                             Numbering &Known)
    : Nodes(Stmt.Nodes.size()), TileVectorizable(runsInVectors(Stmt)),
      Guarded(Stmt.Guard), Branches(Guarded), SetsErrno(Stmt.setsErrno()) {
  std::vector<unsigned> Moves = Stmt.iteratorsOfNodes(), Numbers;
  std::vector<unsigned> Under = conditionsOf(Stmt, Moves);
  std::vector<Purpose> Purposes = purposesOf(Stmt);
  auto When = timesOf(Stmt);
  for (auto [Index, N] : enumerate(Stmt.Nodes)) {
    if (Purposes[Index] == Purpose::None) {
      Numbers.push_back(0);
      --Nodes;
      continue;
    }
    std::vector<int64_t> Key = {N.K, intptr_t(N.Ty)};
    std::string Symbolic;
    if (N.K == Node::Read) {
      AccessPattern &Read =
          Accesses.emplace_back(S, Stmt.Reads[N.Id], Stmt.depth());
      if (const Access &A = Stmt.Reads[N.Id]; A.Address) {
        Read.follow(A, Moves[*A.Address]);
        Read.Entries = Numbers[*A.Address];
      }
      Read.When = When[Index];
      Read.Conditions = Under[Index];
      Read.NodeId = Index;
      Symbolic = Read.Symbolic;
      Key.insert(Key.end(), {Read.ArrayId, Known.Writes[Read.ArrayId]});
      append_range(Key, Stmt.Loops);
      append_range(Key, Read.Offsets);
      for (ArrayRef<int64_t> Row : Read.Factors)
        append_range(Key, Row);
    } else {
      append_range(Key, keyOf(N, Known.Values.size()));
    }
    for (unsigned Operand : N.Operands)
      Key.push_back(Numbers[Operand]);
    Numbers.push_back(
        Known.Values.try_emplace({Key, Symbolic}, Known.Values.size())
            .first->second);
    if (N.K == Node::Read)
      Accesses.back().Number = Numbers.back();
    if (std::optional<Feature> Kind = featureOf(N))
      Arithmetic.push_back({*Kind, Moves[Index], Numbers.back()});

    bool Vector = hasVectorForm(N) || N.K == Node::Fixed;
    bool ByLane = isCalledByLane(N);
    Calls += ByLane;
    Picks += N.K == Node::Pick;
    // LLVM also calls for each lane, unless that may set errno.
    bool IsPure = ByLane && isa<IntrinsicInst>(N.Operation);
    LoopVectorizable &= !Picks && (Vector || IsPure || N.Ty->isPointerTy());
    IsLazy |= N.isLazy();
    Branches |= IsLazy;
    if (Vector && N.K != Node::Index && N.K != Node::Fixed &&
        Purposes[Index] == Purpose::Data)
      Bits = std::max(Bits, N.Ty->getScalarSizeInBits());
  }
  std::reverse(Accesses.begin(), Accesses.end());
  AccessPattern &Write = Accesses.emplace_back(S, Stmt.Write, Stmt.depth());
  Write.Writes = true;
  if (Stmt.Write.Unknown)
    Write.follow(Stmt.Write, Moves[Stmt.Write.Address.value()]);
  if (S.Arrays[Write.ArrayId].K == Array::Temporary)
    ++Known.Writes[Write.ArrayId];
  if (Stmt.Guard) {
    const Node &Test = Stmt.Nodes[*Stmt.Guard];
    Write.Conditions = GuardMoves = Moves[*Stmt.Guard];
    GuardNumber = Numbers[*Stmt.Guard];
    OnlyRuns =
        Test.K == Node::Read && isRunningFlag(S, Stmt.Reads[Test.Id].ArrayId);
  }
  Bits = std::max(Bits, std::min(64U, Write.Ty->getScalarSizeInBits()));
}

} // namespace polyloom
