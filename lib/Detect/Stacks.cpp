#include "Stacks.h"

#include "polyloom/Model/Effects.h"
#include "polyloom/Model/Pipelines.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace polyloom {

namespace {
/// How a statement goes up a stack: from the invariant Base plus so many bytes.
struct StackWalk {
  unsigned Base;
  int64_t Bytes;
};
} // namespace

/// Whether the guards of \p A and \p B are the same expression.
static bool haveSameGuard(const Statement &A, const Statement &B) {
  std::set<std::pair<unsigned, unsigned>> Seen;
  std::function<bool(unsigned, unsigned)> AreSame = [&](unsigned I,
                                                        unsigned J) {
    const Node &X = A.Nodes[I], &Y = B.Nodes[J];
    if (!Seen.insert({I, J}).second)
      return true;
    if (X.K != Y.K || X.Ty != Y.Ty ||
        !all_of_zip(X.Operands, Y.Operands, AreSame))
      return false;
    switch (X.K) {
    case Node::Fixed:
      return X.Id == Y.Id;
    case Node::Index:
      return X.Affine.value().plain_is_equal(Y.Affine.value());
    case Node::Test:
      return X.Set.value().is_equal(Y.Set.value());
    case Node::Read:
      return A.sameCells(A.Reads[X.Id], B.Reads[Y.Id]);
    case Node::Op:
      return X.Operation->isIdenticalTo(Y.Operation) &&
             !X.Operation->mayReadOrWriteMemory();
    default:
      return true;
    }
  };
  return A.Guard && B.Guard && A.depth() == B.depth() &&
         A.Domain.is_equal(B.Domain) && AreSame(*A.Guard, *B.Guard);
}

static std::optional<int64_t> numberAt(const Scop &S, const Node &N) {
  const auto *Number =
      N.K == Node::Fixed && S.Invariants[N.Id].K == Invariant::LiveIn
          ? dyn_cast<ConstantInt>(S.Invariants[N.Id].V)
          : nullptr;
  return Number ? Number->getValue().trySExtValue() : std::nullopt;
}

/// The first value of \p Counter, if it is one more after each run of \p User.
static std::optional<int64_t> startOf(const Scop &S, unsigned Counter,
                                      unsigned User, unsigned Depth) {
  Effects Writes = writesTo(S, Counter);
  const Array &A = S.Arrays[Counter];
  if (A.K != Array::Temporary || !A.Extent.empty() || A.Depth != Depth ||
      Writes.size() != 2 || Writes[0].Stmt > User || Writes[1].Stmt <= User)
    return std::nullopt;
  const Statement &Start = S.Statements[Writes[0].Stmt],
                  &Step = S.Statements[Writes[1].Stmt];
  const Node &Sum = Step.Nodes[Step.Value];
  if (Start.Guard || Start.depth() != Depth ||
      Step.Loops != S.Statements[User].Loops ||
      !haveSameGuard(Step, S.Statements[User]) || !Sum.Operation ||
      Sum.Operation->getOpcode() != Instruction::Add ||
      !Sum.Ty->isIntegerTy(64) || numberAt(S, Step.Nodes[Sum.Operands[1]]) != 1)
    return std::nullopt;
  const Node &Old = Step.Nodes[Sum.Operands[0]];
  return Old.K == Node::Read && Step.Reads[Old.Id].ArrayId == Counter
             ? numberAt(S, Start.Nodes[Start.Value])
             : std::nullopt;
}

static std::optional<StackWalk> walkOf(const Scop &S, const Effect &Use,
                                       unsigned Depth) {
  const Statement &Stmt = S.Statements[Use.Stmt];
  const Node *N = &Stmt.Nodes[Use.Cells->Address.value()];
  int64_t Bytes = 0, Counters = 0;
  for (; isa_and_nonnull<GetElementPtrInst>(N->Operation);
       N = &Stmt.Nodes[N->Operands[0]]) {
    Type *Element =
        cast<GetElementPtrInst>(N->Operation)->getSourceElementType();
    const Node &Index = Stmt.Nodes[N->Operands.back()];
    bool Counts = Index.K == Node::Read && Element == Use.Cells->Ty;
    std::optional<int64_t> First =
        Counts ? startOf(S, Stmt.Reads[Index.Id].ArrayId, Use.Stmt, Depth)
               : numberAt(S, Index);
    if (!First || N->Operands.size() != 2 || !isInt<16>(*First) ||
        Element->getScalarSizeInBits() % CHAR_BIT ||
        !(Element->isIntegerTy() || Element->isFloatingPointTy()))
      return std::nullopt;
    Bytes += *First * (Element->getScalarSizeInBits() / CHAR_BIT);
    Counters += Counts;
  }
  return Counters == 1 && N->K == Node::Fixed
             ? std::optional(StackWalk{N->Id, Bytes})
             : std::nullopt;
}

/// Whether what the guard of \p Push reads stays as it is through both nests.
static bool keepsMask(const Scop &S, unsigned Push, unsigned Pop,
                      unsigned Depth) {
  const Statement &Stmt = S.Statements[Push];
  BitVector Needed = Stmt.neededBy(Stmt.Guard.value());
  return none_of(Needed.set_bits(), [&](unsigned Index) {
    const Node &N = Stmt.Nodes[Index];
    return N.K == Node::Read &&
           any_of(seq(startOfNest(S, Push, Depth), endOfNest(S, Pop, Depth)),
                  [&](unsigned Each) {
                    const Statement &Other = S.Statements[Each];
                    return Other.Write.ArrayId == Stmt.Reads[N.Id].ArrayId ||
                           Other.setsErrno();
                  });
  });
}

bool spreadStack(Scop &S, unsigned Id, unsigned Depth) {
  Effects Uses = effectsOn(S, Id);
  if (Uses.size() != 2 || !Uses[0].writes() || Uses[1].writes() ||
      !S.Arrays[Id].Indirect ||
      any_of(Uses, [](auto &E) { return !E.Cells->Subscripts.empty(); }) ||
      S.commonDepth(Uses[0].Stmt, Uses[1].Stmt) != Depth ||
      !haveSameGuard(S.Statements[Uses[0].Stmt], S.Statements[Uses[1].Stmt]) ||
      !keepsMask(S, Uses[0].Stmt, Uses[1].Stmt, Depth))
    return false;
  std::optional<StackWalk> Push = walkOf(S, Uses[0], Depth),
                           Pop = walkOf(S, Uses[1], Depth);
  if (!Push || !Pop || Push->Base != Pop->Base || Push->Bytes != Pop->Bytes)
    return false;

  Array &Stack = S.Arrays[Id];
  isl::set Domain =
      S.Statements[Uses[0].Stmt].Domain.intersect_params(S.Context);
  SmallVector<isl::pw_aff, 3> Subscripts;
  Stack.Extent.clear();
  Stack.Strides.clear();
  for (unsigned Dim : seq(Depth, Domain.tuple_dim())) {
    Subscripts.push_back(
        dimensionOn(setSpace(S.ctx(), Domain.tuple_dim()), Dim));
    Stack.Extent.push_back({lowestOf(Domain, Dim).gist_params(S.Context),
                            highestOf(Domain, Dim).gist_params(S.Context)});
  }
  for (unsigned User : {Uses[0].Stmt, Uses[1].Stmt}) {
    Statement &Stmt = S.Statements[User];
    for (Node &N : Stmt.Nodes)
      if (N.K == Node::Read && Stmt.Reads[N.Id].ArrayId == Id)
        N.Operands.clear();
    for (Access &A : Stmt.accesses())
      if (A.ArrayId == Id) {
        A.Subscripts = Subscripts;
        A.Address.reset();
      }
    Stmt.dropUnusedNodes();
  }
  return true;
}

} // namespace polyloom
