#include "polyloom/Model/Records.h"

#include "polyloom/Model/Operands.h"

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
