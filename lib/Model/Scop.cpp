#include "polyloom/Model/Scop.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polyloom {

unsigned dataOperands(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() ? Call->arg_size()
                                           : I.getNumOperands();
}

bool Access::isAffine() const {
  return !Address &&
         all_of(Subscripts, [](const isl::pw_aff &F) { return F.isa_aff(); });
}

Access Access::resized(unsigned Dims) const {
  Access A = *this;
  for (isl::pw_aff &Subscript : A.Subscripts)
    Subscript = polyloom::resized(Subscript, Dims);
  return A;
}

isl::map Statement::relation(const Access &A) const {
  isl::map All = relationOf(Domain, A.Subscripts);
  SmallVector<isl::pw_aff, 3> Next = A.Subscripts;
  for (unsigned Cell = 1; Cell < A.Cells; ++Cell) {
    Next.back() = Next.back().add_constant(1);
    All = All.unite(relationOf(Domain, Next));
  }
  for (unsigned Dim = 0; Dim < Next.size(); ++Dim)
    if (A.isUnknown(Dim))
      All = isl::manage(isl_map_eliminate(All.release(), isl_dim_out, Dim, 1));
  return A.Cells > 1 ? All.coalesce() : All;
}

const Access *Statement::copiedRead() const {
  return Nodes[Value].K == Node::Read ? &Reads[Nodes[Value].Id] : nullptr;
}

bool Statement::sameCells(const Access &A, const Access &B) const {
  if (A.ArrayId != B.ArrayId || A.Ty != B.Ty || A.Address || B.Address)
    return false;
  for (auto [X, Y] : zip(A.Subscripts, B.Subscripts))
    if (!X.plain_is_equal(Y) && !Domain.is_subset(X.eq_set(Y)))
      return false;
  return true;
}

bool Statement::updatesInPlace() const {
  return any_of(Reads, [&](const Access &A) { return sameCells(A, Write); });
}

bool Statement::setsErrno() const {
  return Ordered || any_of(Nodes, [](const Node &N) {
           return N.K == Node::Op && N.Operation->mayWriteToMemory();
         });
}

const isl::set *Statement::straightRun(const Node &N) const {
  return N.Straightens ? &*Nodes[N.Operands[0]].Set : nullptr;
}

BitVector Statement::neededBy(ArrayRef<unsigned> Roots) const {
  BitVector Needed(Nodes.size());
  for (unsigned Root : Roots)
    Needed.set(Root);
  for (size_t Index = Nodes.size(); Index-- > 0;)
    if (Needed[Index])
      for (unsigned Operand : Nodes[Index].Operands)
        Needed.set(Operand);
  return Needed;
}

void Statement::dropUnusedNodes() {
  BitVector Needed =
      neededBy({Value, Guard.value_or(Value), Write.Address.value_or(Value)});
  std::vector<Node> OldNodes = std::exchange(Nodes, {});
  std::vector<Access> OldReads = std::exchange(Reads, {});
  std::vector<unsigned> Moved(OldNodes.size());
  for (unsigned Index : Needed.set_bits()) {
    Moved[Index] = Nodes.size();
    Node &N = Nodes.emplace_back(OldNodes[Index]);
    for (unsigned &Operand : N.Operands)
      Operand = Moved[Operand];
    if (N.K == Node::Read)
      Reads.push_back(OldReads[std::exchange(N.Id, Reads.size())]);
  }
  Value = Moved[Value];
  if (Guard)
    Guard = Moved[*Guard];
  for (Access &A : accesses())
    if (A.Address)
      A.Address = Moved[*A.Address];
}

bool Statement::picksByPlace() const {
  return any_of(Nodes,
                [](const Node &N) { return N.Straightens && N.isLazy(); });
}

Statement Statement::interior() const {
  Statement Plain = *this;
  if (!Interior)
    return Plain;
  Plain.Domain = Domain.intersect(*Interior);
  Plain.Interior.reset();
  for (Access &A : Plain.accesses())
    for (isl::pw_aff &Subscript : A.Subscripts)
      if (Subscript.n_piece() > 1)
        for (const Piece &P : piecesOf(Subscript))
          if (Plain.Domain.is_subset(P.Where))
            Subscript = P.Value;
  for (Node &N : Plain.Nodes)
    if (const isl::set *Run = straightRun(N);
        Run && Plain.Domain.is_subset(*Run))
      N = Node(Plain.Nodes[N.Operands[1]]);
  if (picksByPlace())
    Plain.dropUnusedNodes();
  return Plain;
}

std::optional<unsigned> Statement::skip() const {
  std::vector<unsigned> Moves = iteratorsOfNodes();
  for (std::optional<unsigned> Test = Guard; Test && depth();) {
    if (!(Moves[*Test] >> (depth() - 1)))
      return Test;
    const Node &N = Nodes[*Test];
    bool IsChoice = isa_and_nonnull<SelectInst>(N.Operation);
    if (N.K != Node::AndThen && !(IsChoice && N.Operands[0] == N.Operands[2]))
      break;
    Test = N.Operands[0];
  }
  return std::nullopt;
}

void Statement::substitute(const isl::multi_aff &Old) {
  Domain = Domain.preimage(Old).coalesce();
  for (Access &A : accesses())
    for (isl::pw_aff &Subscript : A.Subscripts)
      Subscript = Subscript.pullback(Old);
  for (Node &N : Nodes) {
    if (N.Affine)
      N.Affine = N.Affine->pullback(Old);
    if (N.Set)
      N.Set = N.Set->preimage(Old);
  }
}

bool touches(const Statement &S, unsigned ArrayId) {
  return S.Write.ArrayId == ArrayId ||
         any_of(S.Reads, [&](const Access &A) { return A.ArrayId == ArrayId; });
}

bool hasManyPairs(const Scop &S) {
  constexpr unsigned MaxPairs = 128;
  unsigned Pairs = 0;
  for (auto [X, A] : enumerate(S.Arrays))
    for (auto [Y, B] : enumerate(ArrayRef(S.Arrays).take_front(X)))
      Pairs += A.K != Array::Temporary && B.K != Array::Temporary &&
               (A.Written || B.Written) && !is_contained(A.Apart, Y);
  return Pairs > MaxPairs;
}

bool needsRowCheck(const Scop &S) {
  for (auto [X, A] : enumerate(S.Arrays))
    for (auto [Y, B] : enumerate(S.Arrays))
      if (A.K == Array::Rows && B.K != Array::Temporary &&
          (A.Written || B.Written) && !is_contained(A.Apart, Y))
        return true;
  return hasManyPairs(S);
}

unsigned iteratorsOf(const Access &A, unsigned Dims) {
  unsigned Bits = 0;
  for (const isl::pw_aff &Subscript : A.Subscripts)
    for (unsigned Dim = 0; Dim < Dims; ++Dim)
      Bits |= unsigned(involves(Subscript, Dim)) << Dim;
  return Bits;
}

std::vector<unsigned> Statement::iteratorsOfNodes() const {
  std::vector<unsigned> All;
  for (const Node &N : Nodes) {
    unsigned Bits = N.K == Node::Read ? iteratorsOf(Reads[N.Id], depth()) : 0;
    for (unsigned Dim = 0; Dim < depth(); ++Dim)
      if ((N.Affine && involves(*N.Affine, Dim)) ||
          (N.Set && involves(*N.Set, Dim)))
        Bits |= 1U << Dim;
    for (unsigned Operand : N.Operands)
      Bits |= All[Operand];
    All.push_back(Bits);
  }
  return All;
}

Instruction *Scop::adopt(Instruction *I) {
  for (unsigned Index = 0; Index < dataOperands(*I); ++Index)
    if (!isa<ConstantData>(I->getOperand(Index)))
      I->setOperand(Index, PoisonValue::get(I->getOperand(Index)->getType()));
  I->dropUnknownNonDebugMetadata({LLVMContext::MD_fpmath});
  I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  Operations.emplace_back(I, [](Instruction *Dead) { Dead->deleteValue(); });
  return I;
}

unsigned Scop::addTemporary(std::string Name, Type *Ty, unsigned Depth) {
  Array &A = Arrays.emplace_back();
  A.K = Array::Temporary;
  A.Name = std::move(Name);
  A.Ty = Ty;
  A.Depth = Depth;
  A.Life = Lifetime::Local;
  A.Written = true;
  return Arrays.size() - 1;
}

Access Scop::temporaryAccess(unsigned ArrayId, unsigned Dims,
                             ArrayRef<isl::pw_aff> Cell) const {
  Access A{ArrayId, {}, Arrays[ArrayId].Ty};
  for (unsigned Dim = 0; Dim < Arrays[ArrayId].Depth; ++Dim)
    A.Subscripts.push_back(dimensionOn(setSpace(ctx(), Dims), Dim));
  append_range(A.Subscripts, Cell);
  return A;
}

std::string Scop::parameterName(unsigned Index) {
  return "p" + std::to_string(Index);
}

const Monomial &Scop::parameter(StringRef Name) const {
  return Parameters[std::stoul(Name.drop_front().str())];
}

std::string Scop::nameOf(const Polynomial &P) const {
  return P.str([&](unsigned Atom) { return Invariants[Atom].Name; });
}

unsigned Scop::stageOf(const Polynomial &P) const {
  unsigned Stage = 0;
  for (const auto &[M, C] : P)
    for (unsigned Atom : M)
      Stage = std::max(Stage, Invariants[Atom].Stage);
  return Stage;
}

unsigned Scop::stageOf(ArrayRef<std::string> ParameterNames) const {
  unsigned Stage = 0;
  for (const std::string &Name : ParameterNames)
    Stage = std::max(Stage, stageOf(Polynomial::term(parameter(Name), 1)));
  return Stage;
}

unsigned Scop::stageOf(const Assumption &A) const {
  unsigned Stage = stageOf(A.Zero);
  if (A.Violated)
    Stage = std::max(Stage, stageOf(parametersOf(*A.Violated)));
  for (const Assumption::Term &T : A.Terms)
    Stage = std::max({Stage, stageOf(Polynomial::term(T.Factor, 1)),
                      stageOf(parametersOf(T.Least))});
  return Stage;
}

FastMathFlags Scop::fastMathFlags() const {
  FastMathFlags All;
  for (const Statement &Stmt : Statements)
    for (const Node &N : Stmt.Nodes)
      if (N.Operation && isa<FPMathOperator>(N.Operation))
        All |= N.Operation->getFastMathFlags();
  return All;
}

bool Scop::hasOpenBits() const {
  FastMathFlags All = fastMathFlags();
  for (const Invariant &I : Invariants)
    if (I.K == Invariant::Op && isa<FPMathOperator>(I.V))
      All |= cast<FPMathOperator>(I.V)->getFastMathFlags();
  // These two only make promises about the data.
  All.setNoNaNs(false);
  All.setNoInfs(false);
  return All.any();
}

unsigned Scop::commonDepth(unsigned A, unsigned B) const {
  ArrayRef<unsigned> X = Statements[A].Loops, Y = Statements[B].Loops;
  return std::mismatch(X.begin(), X.end(), Y.begin(), Y.end()).first -
         X.begin();
}

isl::map Scop::runsBefore(unsigned A, unsigned B, unsigned Depth) const {
  isl::map All = isl::manage(isl_map_from_domain_and_range(
      setSpace(ctx(), Statements[A].depth()).universe_set().release(),
      setSpace(ctx(), Statements[B].depth()).universe_set().release()));
  unsigned Common = commonDepth(A, B);
  isl::map Before = A < B ? equated(All, Common) : isl::map::empty(All.space());
  for (unsigned Dim = Depth; Dim < Common; ++Dim)
    Before = Before.unite(isl::manage(isl_map_order_lt(
        equated(All, Dim).release(), isl_dim_in, Dim, isl_dim_out, Dim)));
  return Before;
}

static std::string verifyAccess(const Scop &S, const Statement &Stmt,
                                const Access &A) {
  if (A.ArrayId >= S.Arrays.size())
    return "an access names no array";
  const Array &Arr = S.Arrays[A.ArrayId];
  size_t Rank = Arr.K == Array::Temporary ? Arr.Depth + Arr.Extent.size()
                : Arr.Indirect && A.Subscripts.empty() ? 0
                                                       : Arr.Strides.size();
  if (A.Subscripts.size() != Rank)
    return "an access to " + Arr.Name + " has the wrong rank";
  if ((Arr.Indirect && (A.Unknown || !Rank)) != A.Address.has_value())
    return "an access to " + Arr.Name + " has the wrong kind of address";
  if (Arr.Depth > Stmt.depth())
    return Arr.Name + " is used outside its loops";
  return "";
}

std::string Scop::verify() const {
  std::vector<bool> Taken(StatementIds);
  for (const Statement &S : Statements) {
    if (S.Id >= StatementIds || Taken[S.Id])
      return "a statement has no id of its own";
    Taken[S.Id] = true;
    if (S.Domain.tuple_dim() != S.depth())
      return "a domain does not match its loops";
    if (S.Nodes[S.Value].Ty != S.Write.Ty)
      return "a statement stores the wrong type";
    if (!Arrays[S.Write.ArrayId].Written)
      return "a statement writes a read-only array";
    for (auto [Index, N] : enumerate(S.Nodes))
      for (unsigned Operand : N.Operands)
        if (Operand >= Index)
          return "a node comes before its operand";
    for (const Access &A : S.accesses())
      if (std::string Problem = verifyAccess(*this, S, A); !Problem.empty())
        return Problem;
  }
  return "";
}

} // namespace polyloom
