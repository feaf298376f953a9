// A guarded update can be computed for all instances, and stored for some, if
// nothing in it can trap. That lets it into a contraction.
//
// A skip is a guard by which the source passes over a whole loop, as where a
// graph has no edge. Its update is speculated like any other. But that pays
// only on dense data, so the Scop gets a probe, by which a variant can tell.

#include "Steps.h"
#include "polyloom/Model/Effects.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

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
    for (const Effect &Write : writesTo(S, Stmt.Write.ArrayId))
      if (Write.isCertain())
        Left = Left.subtract(cellsOf(S, Write).range());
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
      New.Operation =
          S.adopt(CallInst::Create(declarationOf(M, Id, Ty), {Any, Any}));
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
    if (!Stmt.Guard || Stmt.depth() < 3 || !Stmt.updatesInPlace() ||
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

/// Has \p Stmt read the cell that the temporary of \p A is a copy of, if it is.
static bool readOriginal(const Scop &S, const Statement &Stmt, Access &A) {
  Effects Writes = writesTo(S, A.ArrayId);
  if (Writes.size() != 1 || !Writes[0].isCertain())
    return false;
  const Statement &Writer = S.Statements[Writes[0].Stmt];
  if (!Writer.copiedRead() || Writer.depth() != S.Arrays[A.ArrayId].Depth)
    return false;
  A = Writer.copiedRead()->resized(Stmt.depth());
  return !A.Address && S.Arrays[A.ArrayId].isLiveIn();
}

bool probeSkips(Scop &S) {
  for (Statement &Stmt : S.Statements) {
    std::optional<unsigned> Test = Stmt.skip();
    if (!Test || !Stmt.Speculable)
      continue;
    Statement Probe = Stmt;
    Probe.Value = *Test;
    Probe.Guard.reset();
    // What other statements write is not there yet. A closure's own table only
    // fills up.
    Stmt.Probed = all_of(Probe.Reads, [&](Access &A) {
      return (S.Arrays[A.ArrayId].isLiveIn() || readOriginal(S, Stmt, A)) &&
             all_of(writesTo(S, A.ArrayId), [&](const Effect &Write) {
               return S.Statements[Write.Stmt].Id == Stmt.Id;
             });
    });
    if (Stmt.Probed)
      S.Probes.push_back(Probe);
  }
  return !S.Probes.empty();
}

} // namespace polyloom
