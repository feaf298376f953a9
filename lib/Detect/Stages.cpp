#include "Stages.h"

#include "Allocations.h"
#include "Pointers.h"
#include "StageSpans.h"
#include "polyloom/Model/Pipelines.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral ClearingMark = "polyloom.clears";

bool isClearing(const Instruction &I) { return I.getMetadata(ClearingMark); }

static bool storesZeros(const Instruction &I) {
  const Value *Stored = isa<StoreInst>(I)    ? I.getOperand(0)
                        : isa<MemSetInst>(I) ? I.getOperand(1)
                                             : nullptr;
  return isa_and_nonnull<Constant>(Stored) &&
         cast<Constant>(Stored)->isNullValue() && !I.isVolatile();
}

void markClearing(Instruction &Allocation, const LoopInfo &LI) {
  const Loop *Around = LI.getLoopFor(Allocation.getParent());
  if (!isSpan(*Around))
    return;
  Pointers Into(Allocation,
                [&](const Instruction &I) { return Around->contains(&I); });
  auto Clears = [&](const Instruction *I) {
    return storesZeros(*I) && LI.getLoopFor(I->getParent()) == Around;
  };
  // The blocks that may run after another use.
  df_iterator_default_set<const BasicBlock *> Late;
  Late.insert(Around->getLoopLatch());
  for (const Instruction *I : Into.Uses)
    if (!Clears(I))
      for (const BasicBlock *Next : successors(I->getParent()))
        for ([[maybe_unused]] const BasicBlock *BB :
             depth_first_ext(Next, Late))
          continue;
  for (const Instruction *I : Into.Uses)
    if (!Into.Escapes && Clears(I) && !Late.contains(I->getParent()) &&
        none_of(Into.Uses, [&](const Instruction *Other) {
          return !Clears(Other) && Other->getParent() == I->getParent() &&
                 Other->comesBefore(I);
        }))
      const_cast<Instruction *>(I)->setMetadata(
          ClearingMark, MDNode::get(I->getContext(), {}));
}

void clearFirst(Scop &S, unsigned ArrayId, unsigned Zero) {
  std::optional<Reach> Users = reachOf(S, ArrayId);
  if (!Users)
    return;
  const Array &A = S.Arrays[ArrayId];
  const Statement &First = S.Statements[Users->First];
  unsigned Dims = A.Depth + A.Extent.size();
  isl::space Space = setSpace(S.ctx(), Dims);
  Statement Clear{isl::set::empty(Space)};
  for (const Statement &Stmt : S.Statements)
    if (touches(Stmt, ArrayId))
      Clear.Domain =
          Clear.Domain.unite(resized(resized(Stmt.Domain, A.Depth), Dims));
  Clear.Id = S.newStatementId();
  Clear.Loc = First.Loc;
  Clear.Loops.assign(First.Loops.begin(), First.Loops.begin() + A.Depth);
  Clear.Write = S.temporaryAccess(ArrayId, Dims);
  for (const Range &Values : A.Extent) {
    isl::pw_aff Iterator = dimensionOn(Space, Clear.depth());
    Clear.Domain =
        Clear.Domain.intersect(Iterator.ge_set(Values.Low.insert_domain(Space)))
            .intersect(Iterator.le_set(Values.High.insert_domain(Space)));
    Clear.Write.Subscripts.push_back(Iterator);
    Clear.Loops.push_back(S.Loops.size());
    S.Loops.push_back({"e" + std::to_string(Clear.depth()), Clear.Loc});
  }
  Clear.Domain =
      Clear.Domain.intersect_params(S.Context).coalesce().gist_params(
          S.Context);
  Clear.Nodes.push_back({Node::Fixed, A.Ty, Zero});
  S.Statements.insert(
      S.Statements.begin() + startOfNest(S, Users->First, A.Depth), Clear);
}

void findStages(Scop &S) {
  for (auto [Id, A] : enumerate(S.Arrays)) {
    if (A.isLiveOut() || A.Extent.empty() || A.Indirect)
      continue;
    std::optional<Reach> Users = reachOf(S, Id);
    if (!Users)
      continue;
    // A row that an iteration fills for itself is near at hand already.
    bool IsScratch = Users->Depth > 0 && A.Extent.size() <= Users->Depth;
    A.IsStage = A.K == Array::Temporary && !A.Depth
                    ? true
                    : !IsScratch && endOfNest(S, Users->First, Users->Depth) <=
                                        Users->Last;
  }
}

} // namespace polyloom
