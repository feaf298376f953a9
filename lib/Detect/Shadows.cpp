#include "Shadows.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

/// Paths through a loop with more blocks are not followed one by one.
constexpr unsigned MaxBlocks = 8;

/// Whether \p V is what \p Store has left in its cell at the end of \p BB,
/// given that \p Shadow is at the start of the iteration.
static bool mirrors(const Value *V, const BasicBlock *BB,
                    const StoreInst &Store, const PHINode &Shadow,
                    unsigned Steps = MaxBlocks) {
  if (BB == Store.getParent())
    return V == Store.getValueOperand();
  if (BB == Shadow.getParent())
    return V == &Shadow;
  const auto *Join = dyn_cast<PHINode>(V);
  return Steps > 0 && all_of(predecessors(BB), [&](const BasicBlock *From) {
           bool Here = Join && Join->getParent() == BB;
           return mirrors(Here ? Join->getIncomingValueForBlock(From) : V, From,
                          Store, Shadow, Steps - 1);
         });
}

static bool mayChange(const Instruction &I, const Instruction &Access,
                      AAResults &AA) {
  return I.mayWriteToMemory() &&
         isModSet(AA.getModRefInfo(&I, MemoryLocation::get(&Access)));
}

/// The load or store by which the cell of \p Access is known to hold \p V at
/// the end of \p BB, if there is one in it or in the block before.
static Instruction *witnessOf(const Value *V, const Instruction &Access,
                              BasicBlock *BB, AAResults &AA) {
  for (unsigned Back = 0; BB && Back < 2;
       ++Back, BB = BB->getUniquePredecessor())
    for (Instruction &I : reverse(*BB)) {
      if (getLoadStorePointerOperand(&I) ==
              getLoadStorePointerOperand(&Access) &&
          !I.isVolatile() && !I.isAtomic() &&
          (isa<StoreInst>(I) ? I.getOperand(0) : &I) == V)
        return &I;
      if (mayChange(I, Access, AA))
        return nullptr;
    }
  return nullptr;
}

/// The access in \p L to the cell that \p Shadow equals again at the end of
/// each iteration, if it did at the start.
static Instruction *shadowedBy(PHINode &Shadow, const Loop &L, AAResults &AA) {
  BasicBlock *Latch = L.getLoopLatch();
  Value *Next = Shadow.getIncomingValueForBlock(Latch);
  if (auto *Load = dyn_cast<LoadInst>(Next))
    return Load->getParent() == Latch && Load->hasOneUse() &&
                   witnessOf(Load, *Load, Latch, AA)
               ? Load
               : nullptr;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      auto *Store = dyn_cast<StoreInst>(&I);
      auto Disturbs = [&](const Instruction &Other) {
        return &Other != Store && mayChange(Other, *Store, AA);
      };
      if (Store && Store->isSimple() && BB != Latch && Next != &Shadow &&
          mirrors(Next, Latch, *Store, Shadow) &&
          none_of(L.blocks(),
                  [&](BasicBlock *Each) { return any_of(*Each, Disturbs); }))
        return Store;
    }
  return nullptr;
}

void reloadShadowedCells(Function &F, FunctionAnalysisManager &FAM,
                         const Options &Opts) {
  AAResults &AA = FAM.getResult<AAManager>(F);
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->isInnermost() || !L->isLoopSimplifyForm() ||
        L->getNumBlocks() == 1 || L->getNumBlocks() > MaxBlocks)
      continue;
    BasicBlock *Before = L->getLoopPreheader();
    for (PHINode &Shadow : L->getHeader()->phis()) {
      Instruction *Inside = shadowedBy(Shadow, *L, AA);
      Instruction *First =
          Inside && L->isLoopInvariant(getLoadStorePointerOperand(Inside))
              ? witnessOf(Shadow.getIncomingValueForBlock(Before), *Inside,
                          Before, AA)
              : nullptr;
      if (!First || (Opts.keepsLoops() &&
                     (isa<LoadInst>(Inside) || isa<StoreInst>(First) ||
                      First->getParent() != Before)))
        continue;
      auto *Again = new LoadInst(
          Shadow.getType(), getLoadStorePointerOperand(First), "", false,
          getLoadStoreAlignment(First), L->getHeader()->getFirstInsertionPt());
      Again->setAAMetadata(
          First->getAAMetadata().merge(Inside->getAAMetadata()));
      Again->setDebugLoc(First->getDebugLoc());
      Value *Next = Shadow.getIncomingValueForBlock(L->getLoopLatch());
      Shadow.replaceAllUsesWith(Again);
      Shadow.eraseFromParent();
      if (auto *Last = dyn_cast<Instruction>(Next);
          isa_and_nonnull<PHINode, LoadInst>(Last) && Last->use_empty())
        Last->eraseFromParent();
      break;
    }
  }
}

} // namespace polyloom
