#include "polyloom/Detect/Detect.h"

#include "Allocations.h"
#include "Assignments.h"
#include "EarlyExits.h"
#include "FloatPairs.h"
#include "PackedArguments.h"
#include "Routines.h"
#include "Shadows.h"
#include "StageSpans.h"
#include "Unflatten.h"
#include "UnfusedSums.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace polyloom {

/// Turns \p Switch into a chain of branches, which LLVM later joins again.
static void expand(SwitchInst &Switch) {
  BasicBlock *From = Switch.getParent();
  IRBuilder<> B(&Switch);
  auto Reroute = [&](BasicBlock *To) {
    for (PHINode &Phi : To->phis())
      Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), B.GetInsertBlock());
  };
  for (unsigned Index = 0; Index <= Switch.getNumCases(); ++Index) {
    BasicBlock *Next =
        BasicBlock::Create(From->getContext(), "", From->getParent());
    if (Index == 0) {
      B.CreateBr(Next);
    } else {
      auto Case = Switch.case_begin() + (Index - 1);
      Reroute(Case->getCaseSuccessor());
      B.CreateCondBr(
          B.CreateICmpEQ(Switch.getCondition(), Case->getCaseValue()),
          Case->getCaseSuccessor(), Next);
    }
    B.SetInsertPoint(Next);
  }
  Reroute(Switch.getDefaultDest());
  B.CreateBr(Switch.getDefaultDest());
  Switch.eraseFromParent();
}

/// Puts scalars in registers, and loops in simplified, closed SSA form.
static void canonicalize(Function &F) {
  constexpr unsigned MaxCases = 4;
  for (BasicBlock *BB : to_vector(make_pointer_range(F)))
    if (auto *Switch = dyn_cast<SwitchInst>(BB->getTerminator());
        Switch && Switch->getNumCases() <= MaxCases)
      expand(*Switch);
  DominatorTree DT(F);
  SmallVector<AllocaInst *> Scalars;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && isAllocaPromotable(Slot))
      Scalars.push_back(Slot);
  PromoteMemToReg(Scalars, DT);
  LoopInfo LI(DT);
  for (Loop *L : to_vector(LI))
    simplifyLoop(L, &DT, &LI, nullptr, nullptr, nullptr, false);
  for (Loop *L : LI)
    formLCSSARecursively(*L, DT, &LI, nullptr);
}

FunctionCopy::FunctionCopy(Function &Original, FunctionAnalysisManager &FAM,
                           const Options &Opts)
    : Original(Original), FAM(FAM) {
  Module &M = *Original.getParent();
  LastGlobal = M.global_empty() ? nullptr : &*std::prev(M.global_end());
  Copy = Function::Create(Original.getFunctionType(), Function::ExternalLinkage,
                          Original.getAddressSpace(), "polyloom.copy", &M);
  Copy->copyAttributesFrom(&Original);
  // The copy shares all metadata, so its body can take the original's place.
  Copy->setSubprogram(Original.getSubprogram());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(Original.args(), Copy->args())) {
    New.setName(Old.getName());
    Map[&Old] = &New;
  }
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &BB : Original)
    Map[&BB] = Blocks.emplace_back(cloneInto(BB, Map, Copy));
  remapInstructionsInBlocks(Blocks, Map);
  removeUnreachableBlocks(*Copy);
  if (Opts.hasStages()) {
    restorePointers(*Copy);
    spellOutPacking(*Copy);
  }
  wrapCalls(*Copy, Opts);
  canonicalize(*Copy);
  if (unflattenLoops(*Copy, FAM, Opts))
    canonicalize(*Copy);
  bool HasRoutines = inlineRoutines(*Copy, FAM, Opts);
  if (Opts.hasStages() && spellOutAssignments(*Copy)) {
    FAM.clear(*Copy, Copy->getName());
    HasRoutines = true;
  }
  if (HasRoutines)
    canonicalize(*Copy);
  if (!Opts.keepsLoops() && joinDataExits(*Copy)) {
    FAM.clear(*Copy, Copy->getName());
    canonicalize(*Copy);
  }
  if (Opts.hasStages() && wrapSpans(*Copy)) {
    FAM.clear(*Copy, Copy->getName());
    canonicalize(*Copy);
  }
  if (HasRoutines)
    markRoutines(*Copy);
  if (!Opts.keepsLoops()) {
    markUnfusedSums(*Copy, FAM);
    separatePairs(FAM.getResult<LoopAnalysis>(*Copy));
    prepareAllocations(*Copy, FAM.getResult<LoopAnalysis>(*Copy));
  }
  reloadShadowedCells(*Copy, FAM, Opts);
}

void FunctionCopy::commit() {
  FAM.clear(*Copy, Copy->getName());
  FAM.clear(Original, Original.getName());
  removeRoutines(*Copy);
  removeZeros(*Copy);
  unwrapSpans(*Copy);
  dropUnusedBoxes(*Copy);
  for (BasicBlock &BB : Original)
    BB.dropAllReferences();
  Original.erase(Original.begin(), Original.end());
  Original.splice(Original.end(), Copy);
  for (auto [Old, New] : zip(Original.args(), Copy->args()))
    New.replaceAllUsesWith(&Old);
  Committed = true;
}

FunctionCopy::~FunctionCopy() {
  FAM.clear(*Copy, Copy->getName());
  Module &M = *Original.getParent();
  SmallVector<GlobalObject *> Doomed = {Copy};
  if (!Committed) {
    for (Function &F : make_range(std::next(Copy->getIterator()), M.end()))
      Doomed.push_back(&F);
    for (GlobalVariable &G :
         make_range(LastGlobal ? std::next(LastGlobal->getIterator())
                               : M.global_begin(),
                    M.global_end()))
      Doomed.push_back(&G);
  }
  for (GlobalObject *G : Doomed)
    if (auto *F = dyn_cast<Function>(G))
      F->dropAllReferences();
    else
      G->dropAllReferences();
  for (GlobalObject *G : Doomed) {
    G->removeDeadConstantUsers();
    G->eraseFromParent();
  }
}

} // namespace polyloom
