#include "ShortLoops.h"

#include "Guard.h"
#include "polyloom/Emit/SizeTest.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopPeel.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polyloom {

/// The most instructions that are copied, and that a loop is unrolled into.
constexpr size_t MaxCopied = 200, MaxUnrolled = 200;
/// The property of the copied loops.
constexpr const char *ShortLoop = "polyloom.short";

static size_t instructionsIn(ArrayRef<BasicBlock *> Blocks) {
  size_t Size = 0;
  for (const BasicBlock *BB : Blocks)
    Size += BB->size();
  return Size;
}

bool mayCopyShortLoops(const Scop &S, const Placement &Where,
                       const ShortLoops &Short) {
  return !Short.Counts.empty() && Where.MayUnroll &&
         instructionsIn(Where.Blocks) <= MaxCopied &&
         all_of(Short.Counts, [&](const isl::pw_aff &Count) {
           return S.stageOf(parametersOf(Count)) == 0;
         });
}

InlineTest outlineShortTest(const Scop &S, const Placement &Where,
                            const ShortLoops &Short) {
  return outlineTest(S, *Where.Exit->getParent(), [&](Values &V) {
    Value *Bits = V.B.index(0);
    for (const isl::pw_aff &Count : Short.Counts)
      Bits = V.B.CreateOr(V.function(Count), Bits);
    return V.B.CreateICmpULT(Bits, V.B.index(ShortLoops::Below));
  });
}

/// Copies \p Blocks so that control may leave the copies wherever it leaves the
/// originals. Nothing enters them yet.
static void duplicate(ArrayRef<BasicBlock *> Blocks,
                      ValueToValueMapTy &Copies) {
  SmallVector<BasicBlock *> Copied;
  for (BasicBlock *BB : Blocks)
    Copies[BB] = Copied.emplace_back(
        CloneBasicBlock(BB, Copies, ".short", BB->getParent()));
  remapInstructionsInBlocks(Copied, Copies);
  for (auto [BB, Copy] : zip(Blocks, Copied)) {
    for (PHINode &Phi : Copy->phis())
      Phi.removeIncomingValueIf([&](unsigned Index) {
        return !is_contained(Copied, Phi.getIncomingBlock(Index));
      });
    for (BasicBlock *To : successors(BB))
      if (!is_contained(Blocks, To))
        for (PHINode &Phi : To->phis())
          Phi.addIncoming(Phi.getIncomingValueForBlock(BB), Copy);
  }
}

void copyShortLoops(const Dispatcher &D, Value *Outcome) {
  if (!D.IsShort.Body)
    return;
  const Placement &Where = D.Where;
  BasicBlock *Before = Where.Entry->getParent();
  SmallVector<BasicBlock *> Blocks = {
      Before->splitBasicBlock(Where.Entry, "polyloom.long")};
  Blocks.append(Where.Blocks);
  SmallVector<Instruction *> Originals;
  for (BasicBlock *BB : Blocks)
    append_range(Originals, make_pointer_range(*BB));
  ValueToValueMapTy Copies;
  duplicate(Blocks, Copies);

  Before->getTerminator()->eraseFromParent();
  CodeBuilder B(Before);
  if (DISubprogram *Scope = B.function().getSubprogram())
    B.SetCurrentDebugLocation(DILocation::get(B.getContext(), 0, 0, Scope));
  CallInst *Test = B.CreateCall(D.IsShort.Body, D.IsShort.Inputs);
  // LLVM learns nothing from the failure of two tests, and so compiles the old
  // loops as it would without the copy.
  Value *IsSmall = B.CreateICmpEQ(Outcome, B.getInt32(Guard::TooSmall));
  B.CreateCondBr(B.both(IsSmall, Test), cast<BasicBlock>(Copies[Blocks[0]]),
                 Blocks[0]);
  for (Instruction *I : Originals)
    if (!I->use_empty())
      mergeValues(*I, Copies[I], cast<BasicBlock>(Copies[I->getParent()]));
  for (Instruction *Latch : Where.Latches)
    cast<Instruction>(Copies[Latch])
        ->setMetadata(LLVMContext::MD_loop, B.loopId(B.property(ShortLoop)));
  inlineTest(*Test);
}

void unrollShortLoops(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  AssumptionCache &AC = FAM.getResult<AssumptionAnalysis>(F);
  for (Loop *L : LI.getLoopsInPreorder()) {
    if (!getBooleanLoopAttribute(L, ShortLoop) || !L->isInnermost() ||
        SE.getSmallConstantTripCount(L))
      continue;
    simplifyLoop(L, &DT, &LI, &SE, &AC, nullptr, /*PreserveLCSSA=*/false);
    formLCSSA(*L, DT, &LI, &SE);
    size_t Count = std::min<size_t>(
        ShortLoops::Below - 1, MaxUnrolled / instructionsIn(L->getBlocks()));
    if (ValueToValueMapTy Peeled; Count && canPeel(L))
      peelFirst(L, Count, &LI, &SE, DT, &AC,
                /*PreserveLCSSA=*/false, Peeled);
    addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
    L->setLoopAlreadyUnrolled();
  }
  FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace polyloom
