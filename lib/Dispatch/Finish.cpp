// Prepares a function whose dispatchers are installed, and the new functions
// that it calls, for the passes that follow the plugin.

#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Emit/Attributes.h"

#include "Chunks.h"
#include "ShortLoops.h"
#include "polyloom/Emit/Addresses.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/AnyZero.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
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

/// x86's vectorizers would make gathers of the loads of jammed rows, which take
/// several times as long as was priced.
static void keepLoadsApart(Function &F) {
  if (tripleOf(*F.getParent()).isX86() && F.hasFnAttribute("target-cpu"))
    addFeatures(F, "prefer-no-gather,prefer-no-scatter");
}

/// Simplifies \p F as far as the passes after the plugin would not.
static void cleanUp(Function &F, FunctionAnalysisManager &FAM) {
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
  keepLoadsApart(F);
  hideQuotients(F);
  noteAddresses(F);
  keepExtremaInOrder(FAM.getResult<LoopAnalysis>(F));
  FAM.invalidate(F, PreservedAnalyses::none());
}

/// The speed of a small loop moves by a third with its place in a line of code,
/// and the tests before the old loops change that place. They get the best.
static void alignOldLoops(LoopInfo &LI) {
  constexpr unsigned CodeLineBytes = 64;
  for (Loop *L : LI.getLoopsInPreorder())
    if (L->isInnermost() && getBooleanLoopAttribute(L, VisitedLoop) &&
        !findOptionMDForLoop(L, "llvm.loop.align") &&
        !getBooleanLoopAttribute(L, "llvm.loop.isvectorized"))
      addStringMetadataToLoop(L, "llvm.loop.align", CodeLineBytes);
}

/// Has the functions that were \p Added for \p Parent agree with it on how
/// vectors are passed, and lets a linker that drops it drop them too.
static void joinParent(Function &Parent, ArrayRef<Function *> Added,
                       const Options &Opts) {
  // x86 splits vectors above this width, in calls too, so both sides need it.
  if (Opts.VectorBits)
    for (Function *F : Added)
      for (Function *Side : {F, &Parent})
        AttributeFuncs::updateMinLegalVectorWidthAttr(*Side, Opts.VectorBits);
  // Nothing outside a group may call into it, so the parent must not be inlined
  // any more. A link-time optimizer may, and drops unused functions by itself.
  if (!Parent.hasComdat() || Opts.BeforeLink ||
      Parent.hasFnAttribute(Attribute::AlwaysInline))
    return;
  Parent.addFnAttr(Attribute::NoInline);
  for (Function *F : Added)
    F->setComdat(Parent.getComdat());
}

void finishFunction(Function &F, ArrayRef<Dispatcher> Installed,
                    FunctionAnalysisManager &FAM, const Options &Opts) {
  joinChunks(F, Installed);
  linkEmbeddedRuntime(*F.getParent());
  unrollShortLoops(F, FAM);
  // AArch64's back end for Windows cannot size a function with aligned loops.
  if (tripleOf(*F.getParent()).isX86())
    alignOldLoops(FAM.getResult<LoopAnalysis>(F));
  SmallVector<Function *> Added;
  for (const Dispatcher &D : Installed) {
    Added.push_back(D.Body);
    Added.append(D.Callees);
  }
  joinParent(F, Added, Opts);
  for (Function *New : Added)
    cleanUp(*New, FAM);
  weakenAttributes(F, any_of(Installed, std::mem_fn(&Dispatcher::UsesHeap)),
                   any_of(Installed, std::mem_fn(&Dispatcher::WritesGlobals)));
}

} // namespace polyloom
