// A guarded update can be computed for all instances, and stored for some, if
// nothing in it can trap. That lets it into a contraction.

#include "Steps.h"
#include "polyloom/Model/Operands.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// The reads that each instance of \p Stmt makes, whatever its guard says.
static SmallVector<const Access *> certainReads(const Statement &Stmt) {
  std::vector<bool> Runs(Stmt.Nodes.size());
  Runs[Stmt.Guard.value_or(Stmt.Value)] = true;
  SmallVector<const Access *> Reads;
  for (size_t Index = Runs.size(); Index-- > 0;) {
    const Node &N = Stmt.Nodes[Index];
    if (!Runs[Index])
      continue;
    for (unsigned Operand : N.K == Node::Op ? ArrayRef(N.Operands)
                                            : ArrayRef(N.Operands).take_front())
      Runs[Operand] = true;
    if (N.K == Node::Read)
      Reads.push_back(&Stmt.Reads[N.Id]);
  }
  return Reads;
}

isl::set certainCells(const Scop &S, unsigned ArrayId) {
  const Array &A = S.Arrays[ArrayId];
  isl::set Cells = isl::set::empty(setSpace(S.ctx(), A.Strides.size()));
  for (const Statement &Stmt : S.Statements) {
    SmallVector<const Access *> Uses = certainReads(Stmt);
    if (!Stmt.Guard)
      Uses.push_back(&Stmt.Write);
    for (const Access *Use : Uses)
      if (Use->ArrayId == ArrayId)
        Cells = Cells.unite(Stmt.relation(*Use).range());
  }
  return Cells.coalesce();
}

static bool isSpeculable(const Scop &S, const Statement &Stmt) {
  auto IsMapped = [&](const Access &A) {
    const Array &Arr = S.Arrays[A.ArrayId];
    return Arr.K == Array::Temporary ||
           (!Arr.Indirect &&
            Stmt.relation(A).range().intersect_params(S.Context).is_subset(
                certainCells(S, A.ArrayId)));
  };
  return all_of(Stmt.Nodes, hasVectorForm) && all_of(Stmt.Reads, IsMapped);
}

/// The minimum or maximum that \p Stmt keeps in its cell, if it does.
static Intrinsic::ID extremumOf(const Statement &Stmt, unsigned Old) {
  const Node &Test = Stmt.Nodes[Stmt.Guard.value()];
  const auto *Compare = dyn_cast_or_null<ICmpInst>(Test.Operation);
  if (!Compare || Compare->isEquality() || !is_contained(Test.Operands, Old) ||
      !is_contained(Test.Operands, Stmt.Value))
    return Intrinsic::not_intrinsic;
  bool Least = (Test.Operands[0] == Stmt.Value) ==
               ICmpInst::isLT(Compare->getStrictPredicate());
  return Compare->isSigned() ? (Least ? Intrinsic::smin : Intrinsic::smax)
                             : (Least ? Intrinsic::umin : Intrinsic::umax);
}

bool unguardUpdates(Scop &S, Module &M) {
  bool Changed = false;
  for (Statement &Stmt : S.Statements) {
    if (!Stmt.Speculable)
      continue;
    isl::set Left =
        Stmt.relation(Stmt.Write).range().intersect_params(S.Context);
    for (const Statement &Other : S.Statements)
      if (!Other.Guard && Other.Write.ArrayId == Stmt.Write.ArrayId)
        Left = Left.subtract(Other.relation(Other.Write).range());
    if (!Left.is_empty())
      continue;
    unsigned Old =
        find_if(Stmt.Nodes,
                [&](const Node &N) {
                  return N.K == Node::Read &&
                         Stmt.sameCells(Stmt.Reads[N.Id], Stmt.Write);
                }) -
        Stmt.Nodes.begin();
    Type *Ty = Stmt.Write.Ty;
    Value *Any = PoisonValue::get(Ty);
    Node New{Node::Op, Ty, 0, {Stmt.Value, Old}};
    if (Intrinsic::ID Id = extremumOf(Stmt, Old)) {
      New.Operation = S.adopt(CallInst::Create(
          Intrinsic::getOrInsertDeclaration(&M, Id, Ty), {Any, Any}));
      // It takes the place of the comparison, which has no other use.
      Stmt.Nodes[*Stmt.Guard] = New;
      Stmt.Value = *Stmt.Guard;
    } else {
      New.Operands.insert(New.Operands.begin(), Stmt.Guard.value());
      New.Operation = S.adopt(SelectInst::Create(
          PoisonValue::get(Type::getInt1Ty(M.getContext())), Any, Any));
      Stmt.Value = Stmt.Nodes.size();
      Stmt.Nodes.push_back(New);
    }
    Stmt.Guard.reset();
    Stmt.Speculable = false;
    Changed = true;
  }
  return Changed;
}

bool speculateUpdates(Scop &S) {
  bool Changed = false;
  for (Statement &Stmt : S.Statements) {
    bool Updates = any_of(Stmt.Reads, [&](const Access &A) {
      return Stmt.sameCells(A, Stmt.Write);
    });
    if (!Stmt.Guard || !Updates || Stmt.depth() < 3 ||
        unsigned(popcount(iteratorsOf(Stmt.Write, Stmt.depth()))) ==
            Stmt.depth() ||
        !isSpeculable(S, Stmt))
      continue;
    Changed = Stmt.Speculable = true;
    // A select keeps the poison of the side that it does not choose away.
    for (Node &N : Stmt.Nodes) {
      if (N.K != Node::AndThen && N.K != Node::OrElse)
        continue;
      unsigned Left = N.Operands[0], Right = N.Operands[1];
      N.Operands = {Left, Right, Left};
      if (N.K == Node::OrElse)
        N.Operands = {Left, Left, Right};
      Value *Any = PoisonValue::get(N.Ty);
      N.Operation = S.adopt(SelectInst::Create(Any, Any, Any));
      N.K = Node::Op;
    }
  }
  return Changed;
}

} // namespace polyloom
