#include "polyloom/Model/Records.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

bool writesOneCell(const Statement &Stmt) {
  return Stmt.depth() && !Stmt.Write.Address &&
         !(iteratorsOf(Stmt.Write, Stmt.depth()) >> (Stmt.depth() - 1));
}

std::optional<ChangeTest> changeTestOf(const Statement &Stmt) {
  if (Stmt.Guard)
    return ChangeTest{*Stmt.Guard, true};
  const Node &Choice = Stmt.Nodes[Stmt.Value];
  if (isa_and_nonnull<SelectInst>(Choice.Operation))
    for (unsigned Side : {1, 2})
      if (const Node &Kept = Stmt.Nodes[Choice.Operands[Side]];
          Kept.K == Node::Read &&
          Stmt.sameCells(Stmt.Reads[Kept.Id], Stmt.Write))
        return ChangeTest{Choice.Operands[0], Side == 2};
  return std::nullopt;
}

std::optional<Extremum> extremumOf(const Statement &Stmt) {
  auto IsOld = [&](unsigned Index) {
    const Node &N = Stmt.Nodes[Index];
    return N.K == Node::Read && Stmt.sameCells(Stmt.Reads[N.Id], Stmt.Write);
  };
  auto UsesOld = [&](unsigned Root) {
    BitVector Needed = Stmt.neededBy(Root);
    return any_of(Needed.set_bits(), IsOld);
  };
  const Node &Result = Stmt.Nodes[Stmt.Value];
  bool IsGuarded = Stmt.Guard && UsesOld(*Stmt.Guard);
  bool Selects = !IsGuarded && isa_and_nonnull<SelectInst>(Result.Operation);
  const Node &Choice = Stmt.Nodes[IsGuarded ? *Stmt.Guard
                                  : Selects ? Result.Operands[0]
                                            : Stmt.Value];
  if (Choice.Operands.size() != 2 || !Choice.Operation ||
      IsOld(Choice.Operands[0]) == IsOld(Choice.Operands[1]))
    return std::nullopt;
  bool OldIsFirst = IsOld(Choice.Operands[0]);
  Extremum Found{Choice.Operands[OldIsFirst], std::nullopt, IsGuarded};
  if (UsesOld(Found.Term))
    return std::nullopt;
  if (!IsGuarded && !Selects) {
    const auto *Call = dyn_cast<IntrinsicInst>(Choice.Operation);
    return Call && is_contained({Intrinsic::minnum, Intrinsic::maxnum,
                                 Intrinsic::minimum, Intrinsic::maximum},
                                Call->getIntrinsicID())
               ? std::optional(Found)
               : std::nullopt;
  }

  const auto *Test = dyn_cast<CmpInst>(Choice.Operation);
  bool KeepsIfTrue = Selects && IsOld(Result.Operands[1]);
  if (!Test || Test->isCommutative() || Stmt.Write.Ty->isPointerTy() ||
      Found.Term != (Selects ? Result.Operands[1 + KeepsIfTrue] : Stmt.Value) ||
      (Selects && !IsOld(Result.Operands[2 - KeepsIfTrue])))
    return std::nullopt;
  CmpInst::Predicate Wins =
      OldIsFirst ? Test->getSwappedPredicate() : Test->getPredicate();
  Found.Wins = Wins = KeepsIfTrue ? CmpInst::getInversePredicate(Wins) : Wins;
  if (!CmpInst::isUnordered(Wins))
    return Found;
  Found.Wins = CmpInst::getOrderedPredicate(Wins);
  return Test->hasNoNaNs() ? std::optional(Found) : std::nullopt;
}

bool isFold(const Statement &Stmt) {
  return !Stmt.Write.Address && (reductionOf(Stmt) || extremumOf(Stmt)) &&
         all_of(Stmt.Reads, [&](const Access &A) {
           return A.ArrayId != Stmt.Write.ArrayId ||
                  Stmt.sameCells(A, Stmt.Write);
         });
}

bool keepsRecords(const Scop &S, ArrayRef<unsigned> Body) {
  auto IsWritten = [&](const Access &A) {
    return any_of(Body, [&](unsigned Index) {
      return S.Statements[Index].Write.ArrayId == A.ArrayId;
    });
  };
  return all_of(Body, [&](unsigned Index) {
    const Statement &Stmt = S.Statements[Index];
    const Array &Target = S.Arrays[Stmt.Write.ArrayId];
    const Node &Value = Stmt.Nodes[Stmt.Value];
    // After a lane that changes something, the others compute on stale values.
    if (Stmt.setsErrno() || any_of(Stmt.Nodes, isCalledByLane) ||
        any_of(Stmt.accesses(),
               [](const Access &A) { return A.Address.has_value(); }) ||
        any_of(Stmt.Nodes, std::mem_fn(&Node::isLazy)))
      return false;
    if (std::optional<ChangeTest> Test = changeTestOf(Stmt))
      return runsInVectors(Stmt, Test->NodeId) &&
             any_of(Stmt.Reads, IsWritten) &&
             (Stmt.Guard || writesOneCell(Stmt));
    if (!runsInVectors(Stmt))
      return false;
    if (writesOneCell(Stmt))
      return Value.K == Node::Fixed ||
             (Value.Operation &&
              isa<SelectInst, MinMaxIntrinsic>(Value.Operation)) ||
             (Stmt.copiedRead() && IsWritten(*Stmt.copiedRead()));
    return Target.K == Array::Temporary && Target.Depth == Stmt.depth() &&
           Target.Extent.empty();
  });
}

} // namespace polyloom
