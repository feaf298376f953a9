#include "UnfusedSums.h"

#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral UnfusedMark = "polyloom.unfused";

bool isUnfusedSum(const Instruction &I) { return I.getMetadata(UnfusedMark); }

/// The multiply-adds that end the ordered sums of innermost loops.
static SmallVector<Instruction *> orderedSumsIn(const LoopInfo &LI) {
  SmallVector<Instruction *> Sums;
  for (Loop *L : LI.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis())
      if (RecurrenceDescriptor How;
          L->isInnermost() && L->isLoopSimplifyForm() &&
          Phi.getType()->isFloatingPointTy() &&
          RecurrenceDescriptor::isReductionPHI(&Phi, L, How) &&
          How.getRecurrenceKind() == RecurKind::FMulAdd && How.isOrdered() &&
          !How.getLoopExitInstr()->hasAllowContract())
        Sums.push_back(How.getLoopExitInstr());
  return Sums;
}

void markUnfusedSums(Function &F, FunctionAnalysisManager &FAM) {
  if (!FAM.getResult<TargetIRAnalysis>(F).enableOrderedReductions())
    return;
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  SmallVector<Instruction *> Sums = orderedSumsIn(LI);
  if (Sums.empty())
    return;
  ValueToValueMapTy Map;
  Function *Trial = CloneFunction(&F, Map);
  LoopVectorizePass().run(*Trial, FAM);
  FAM.clear(*Trial, Trial->getName());
  removeUnreachableBlocks(*Trial);
  const LoopInfo &After = FAM.getResult<LoopAnalysis>(*Trial);
  for (Instruction *Sum : Sums) {
    auto *Left = dyn_cast_or_null<Instruction>(Map.lookup(Sum));
    const Loop *L = Left ? After.getLoopFor(Left->getParent()) : nullptr;
    if (!L || getBooleanLoopAttribute(L, "llvm.loop.isvectorized"))
      Sum->setMetadata(UnfusedMark, MDNode::get(F.getContext(), {}));
  }
  FAM.clear(*Trial, Trial->getName());
  Trial->eraseFromParent();
}

} // namespace polyloom
