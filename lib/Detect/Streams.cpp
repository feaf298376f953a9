// Most nests of a real program copy, fill or combine a few arrays, cell by
// cell. LLVM vectorizes them and no other order reads less, so they are not
// worth the time that a model takes.

#include "polyloom/Detect/Detect.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// LLVM checks so many arrays for overlap at little cost, and a fixed loop of
/// fewer iterations would run better with another inside it.
constexpr size_t MaxStreams = 4;
constexpr unsigned LeastStreamLength = 64;

/// The innermost loop of \p Nest, if nothing but that touches memory.
static Loop *onlyBodyOf(Loop &Nest) {
  Loop *Body = &Nest;
  while (Body->getSubLoops().size() == 1)
    Body = Body->getSubLoops()[0];
  bool IsAlone = all_of(Nest.blocks(), [&](const BasicBlock *BB) {
    return BB == Body->getHeader() ||
           none_of(*BB, std::mem_fn(&Instruction::mayReadOrWriteMemory));
  });
  return Body->getNumBlocks() == 1 && IsAlone ? Body : nullptr;
}

static bool isStream(Loop &Nest, ScalarEvolution &SE) {
  Loop *Body = onlyBodyOf(Nest);
  if (!Body || SE.getSmallConstantTripCount(Body) - 1 < LeastStreamLength - 1)
    return false;
  // Each array is used at one place, which moves along a row.
  SmallDenseMap<const SCEV *, const SCEV *> Places;
  auto Streams = [&](Instruction &I) {
    const SCEV *At = SE.getSCEV(getLoadStorePointerOperand(&I));
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(At);
    Type *Offset = SE.getEffectiveSCEVType(At->getType());
    if (!Walk || Walk->getLoop() != Body ||
        Walk->getStepRecurrence(SE) !=
            SE.getStoreSizeOfExpr(Offset, getLoadStoreType(&I)) ||
        Places.try_emplace(SE.getPointerBase(At), At).first->second != At)
      return false;
    // A cell that an outer loop comes back to could stay in a register.
    const Loop *Outer = Body;
    while (Outer != &Nest && Walk) {
      Outer = Outer->getParentLoop();
      Walk = dyn_cast<SCEVAddRecExpr>(Walk->getStart());
      Walk = Walk && Walk->getLoop() == Outer ? Walk : nullptr;
    }
    return Walk && Places.size() <= MaxStreams;
  };
  return all_of(*Body->getHeader(), [&](Instruction &I) {
    if (isa<LoadInst, StoreInst>(I))
      return Streams(I);
    if (isa<PHINode>(I))
      return SE.isSCEVable(I.getType()) && isa<SCEVAddRecExpr>(SE.getSCEV(&I));
    const auto *Call = dyn_cast<CallBase>(&I);
    return !I.isIntDivRem() && !I.getType()->isVectorTy() &&
           (!Call || isTriviallyVectorizable(Call->getIntrinsicID()));
  });
}

bool onlyStreams(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  // Nests that share an array may gain by fusion.
  DenseMap<const Value *, const Loop *> Users;
  auto IsOwn = [&](const Instruction &I, const Loop *Nest) {
    const Value *Pointer = getLoadStorePointerOperand(&I);
    const Value *Array = Pointer ? getUnderlyingObject(Pointer) : nullptr;
    // Each nest may have loaded the same pointer for itself.
    if (isa_and_nonnull<LoadInst>(Array))
      Array = nullptr;
    return !Pointer || Users.try_emplace(Array, Nest).first->second == Nest;
  };
  return all_of(LI, [&](Loop *Nest) {
    return isStream(*Nest, SE) && all_of(Nest->blocks(), [&](BasicBlock *BB) {
             return all_of(*BB, [&](auto &I) { return IsOwn(I, Nest); });
           });
  });
}

} // namespace polyloom
