// Complex multiplication in C and C++ tests each product for NaN, and then
// calls a library. Sums and products of moderate numbers are never NaN, so
// where each operand is used many times it is cheaper to look at the operands
// first.

#include "Steps.h"
#include "polyloom/Model/Effects.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// The most operations in an expression. Each may double its magnitude.
constexpr int MaxOperations = 24;

namespace {

class Prover {
public:
  explicit Prover(Scop &S) : S(S) {}
  /// Whether the guard of statement \p User is false for moderate inputs. If
  /// so, the Scop now assumes that they are.
  bool neverRuns(unsigned User);

private:
  /// A node of a statement.
  using Place = std::pair<unsigned, unsigned>;
  Place resolve(Place At) const;
  std::optional<int> degree(Place At);
  bool isScannable(const Statement &Stmt, const Access &A) const;

  Scop &S;
  SmallVector<Magnitude, 4> Inputs;
  int Operations = 0;
};

} // namespace

/// The statement that alone gives the temporary read by \p A its value in the
/// same iteration as \p User, apart from those that come after \p User.
static std::optional<unsigned> definitionOf(const Scop &S, unsigned User,
                                            const Access &A) {
  const Statement &Use = S.Statements[User];
  const Array &Temp = S.Arrays[A.ArrayId];
  std::optional<unsigned> Writer;
  if (Temp.K != Array::Temporary || Temp.Depth != Use.depth() ||
      !Temp.Extent.empty())
    return std::nullopt;
  for (auto [Index, Stmt] : enumerate(ArrayRef(S.Statements).take_front(User)))
    if (Stmt.Write.ArrayId == A.ArrayId) {
      if (Writer || Stmt.Guard || Stmt.setsErrno() || Stmt.Loops != Use.Loops ||
          !Use.Domain.is_subset(Stmt.Domain))
        return std::nullopt;
      Writer = Index;
    }
  return Writer;
}

/// Looks through temporaries.
Prover::Place Prover::resolve(Place At) const {
  const Statement &Stmt = S.Statements[At.first];
  if (const Node &N = Stmt.Nodes[At.second]; N.K == Node::Read)
    if (std::optional<unsigned> Writer =
            definitionOf(S, At.first, Stmt.Reads[N.Id]))
      return resolve({*Writer, S.Statements[*Writer].Value});
  return At;
}

/// Whether the guard may read the whole extent of the array as numbers of the
/// type of \p A, in much less time than the nest takes.
bool Prover::isScannable(const Statement &Stmt, const Access &A) const {
  const Array &Arr = S.Arrays[A.ArrayId];
  if (Arr.Written || Arr.Indirect || Arr.K == Array::Alternating ||
      A.Cells > 1 ||
      unsigned(popcount(iteratorsOf(A, Stmt.depth()))) == Stmt.depth())
    return false;
  isl::space Space = setSpace(S.ctx(), Arr.Extent.size());
  isl::set Box = Space.universe_set().intersect_params(S.Context);
  for (auto [Dim, R] : enumerate(Arr.Extent)) {
    isl::pw_aff At = dimensionOn(Space, Dim);
    Box = Box.intersect(At.ge_set(R.Low.insert_domain(Space)))
              .intersect(At.le_set(R.High.insert_domain(Space)));
  }
  return Box.is_subset(certainCells(S, A.ArrayId));
}

/// The degree of a polynomial in inputs that can be checked.
std::optional<int> Prover::degree(Place At) {
  At = resolve(At);
  const Statement &Stmt = S.Statements[At.first];
  const Node &N = Stmt.Nodes[At.second];
  if (!N.Ty->isFloatTy() && !N.Ty->isDoubleTy())
    return std::nullopt;
  if (N.K == Node::Fixed ||
      (N.K == Node::Read && isScannable(Stmt, Stmt.Reads[N.Id]))) {
    bool IsArray = N.K == Node::Read;
    Inputs.push_back(
        {IsArray, IsArray ? Stmt.Reads[N.Id].ArrayId : N.Id, N.Ty});
    return 1;
  }
  if (N.K != Node::Op || ++Operations > MaxOperations)
    return std::nullopt;
  SmallVector<int, 3> Of;
  for (unsigned Operand : N.Operands)
    if (std::optional<int> Degree = degree({At.first, Operand}))
      Of.push_back(*Degree);
    else
      return std::nullopt;
  const auto *Call = dyn_cast<IntrinsicInst>(N.Operation);
  if (Call && is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                           Call->getIntrinsicID()))
    return std::max(Of[0] + Of[1], Of[2]);
  switch (N.Operation->getOpcode()) {
  case Instruction::FMul:
    return Of[0] + Of[1];
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FNeg:
    return *max_element(Of);
  default:
    return std::nullopt;
  }
}

bool Prover::neverRuns(unsigned User) {
  auto NodeAt = [&](Place At) {
    return &S.Statements[At.first].Nodes[At.second];
  };
  Place Test = resolve({User, S.Statements[User].Guard.value()});
  while (NodeAt(Test)->K == Node::AndThen)
    Test = resolve({Test.first, NodeAt(Test)->Operands[0]});
  const auto *Compare = dyn_cast_or_null<FCmpInst>(NodeAt(Test)->Operation);
  if (!Compare || Compare->getPredicate() != CmpInst::FCMP_UNO)
    return false;
  int Degree = 1;
  for (unsigned Operand : NodeAt(Test)->Operands)
    if (std::optional<int> Own = degree({Test.first, Operand}))
      Degree = std::max(Degree, *Own);
    else
      return false;
  if (Degree > 3)
    return false;
  for (Magnitude &Input : Inputs) {
    Input.Exponent =
        (APFloat::semanticsMaxExponent(Input.Ty->getFltSemantics()) -
         MaxOperations - 1) /
        Degree;
    auto Same = find_if(S.Magnitudes, [&](const Magnitude &Old) {
      return Old.IsArray == Input.IsArray && Old.Id == Input.Id &&
             Old.Ty == Input.Ty;
    });
    if (Same == S.Magnitudes.end())
      S.Magnitudes.push_back(Input);
    else
      Same->Exponent = std::min(Same->Exponent, Input.Exponent);
  }
  return true;
}

/// Has \p Use compute for itself what \p Definition stores and it then reads.
static void substitute(Statement &Use, const Statement &Definition) {
  Statement Both = Use;
  Both.Nodes = Definition.Nodes;
  Both.Reads = Definition.Reads;
  SmallVector<unsigned> Moved;
  for (Node N : Use.Nodes) {
    if (N.K == Node::Read &&
        Use.Reads[N.Id].ArrayId == Definition.Write.ArrayId) {
      Moved.push_back(Definition.Value);
      continue;
    }
    if (N.K == Node::Read) {
      Both.Reads.push_back(Use.Reads[N.Id]);
      N.Id = Both.Reads.size() - 1;
    }
    for (unsigned &Operand : N.Operands)
      Operand = Moved[Operand];
    Moved.push_back(Both.Nodes.size());
    Both.Nodes.push_back(N);
  }
  Both.Value = Moved[Use.Value];
  Use = Both;
}

bool assumeAwayNaNPaths(Scop &S) {
  size_t Before = S.Statements.size();
  for (unsigned Index = 0; Index < S.Statements.size();)
    if (S.Statements[Index].Guard && Prover(S).neverRuns(Index))
      S.Statements.erase(S.Statements.begin() + Index);
    else
      ++Index;
  if (S.Statements.size() == Before)
    return false;
  // The products were in temporaries only for the sake of those statements.
  auto IsInput = [&](const Access &A) { return !S.Arrays[A.ArrayId].Written; };
  for (auto [User, Use] : enumerate(S.Statements))
    for (const Access &A : std::vector(Use.Reads))
      if (std::optional<unsigned> Writer = definitionOf(S, User, A);
          Writer && !Use.Guard && touches(Use, A.ArrayId) &&
          Use.Write.ArrayId != A.ArrayId &&
          none_of(Use.Reads, [](auto &R) { return R.Address; }) &&
          !Use.Write.Address && all_of(S.Statements[*Writer].Reads, IsInput))
        substitute(Use, S.Statements[*Writer]);
  return true;
}

} // namespace polyloom
