#include "CleanUp.h"

#include "polyloom/Model/AnyZero.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polyloom {

/// Later passes then take \p I as it is.
static void freeze(Instruction &I) {
  auto *Frozen = new FreezeInst(&I, "", std::next(I.getIterator()));
  I.replaceUsesWithIf(Frozen, [&](Use &U) { return U.getUser() != Frozen; });
}

/// The x86 back end makes a masked store of a choice that may keep the old
/// value, which takes many times as long on some processors.
static void keepStoresWhole(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Choice =
        Store ? dyn_cast<Instruction>(Store->getValueOperand()) : nullptr;
    if (!isa_and_nonnull<SelectInst, MinMaxIntrinsic>(Choice))
      continue;
    for (Value *Operand : Choice->operands())
      if (auto *Old = dyn_cast<LoadInst>(Operand);
          Old && Old->getPointerOperand() == Store->getPointerOperand())
        freeze(*Old);
  }
}

/// The ends of a thread's box are quotients. The vectorizer would work them out
/// again before each loop, from parts that it may move to where they are zero.
static void hideQuotients(Function &F) {
  for (Instruction &I : instructions(F))
    if (is_contained({Instruction::UDiv, Instruction::URem}, I.getOpcode()) &&
        !isa<Constant>(I.getOperand(1)))
      freeze(I);
}

/// The vectorizer would split a running minimum or maximum among its lanes,
/// which decides between two zeros differently.
static void keepExtremaInOrder(LoopInfo &LI) {
  auto Chooses = [](const User *U) {
    const auto *Call = dyn_cast<IntrinsicInst>(U);
    return Call &&
           is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                        Call->getIntrinsicID()) &&
           !Call->getMetadata(AnyZeroMark);
  };
  for (Loop *L : LI.getLoopsInPreorder())
    if (any_of(L->getHeader()->phis(), [&](const PHINode &Phi) {
          return any_of(Phi.users(), Chooses);
        }))
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
}

void cleanUp(Function &F, FunctionAnalysisManager &FAM) {
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(InstCombinePass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                 /*UseMemorySSA=*/true));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(SimplifyCFGPass());
  Passes.run(F, FAM);
  keepStoresWhole(F);
  hideQuotients(F);
  keepExtremaInOrder(FAM.getResult<LoopAnalysis>(F));
  FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace polyloom
