#include "Callees.h"

#include "Region.h"
#include "Routines.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polyloom {

/// The guard compares the pointer with each of them.
constexpr size_t MaxLikelyCallees = 16;
constexpr size_t MaxCalleeBlocks = 64;
constexpr StringLiteral AssumedCallees = "polyloom-assumed-callees";

/// Whether \p F returns or ends the program, and writes nothing but errno.
static bool onlyComputes(const Function &F) {
  if (mayBeReplaced(F) || !F.hasExactDefinition() || !F.doesNotThrow() ||
      F.isConvergent() || F.size() > MaxCalleeBlocks)
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.empty() && all_of(F, [](const BasicBlock &BB) {
           return isFailureBlock(&BB) || all_of(BB, [](const Instruction &I) {
                    return !I.mayHaveSideEffects() || maySetErrno(I);
                  });
         });
}

static SmallVector<Function *> likelyCallees(CallInst &Call) {
  SmallVector<Function *> Callees;
  if (!Call.isIndirectCall() || !Call.getType()->isFloatingPointTy() ||
      Call.hasOperandBundles() || Call.isMustTailCall() || Call.isStrictFP() ||
      Call.isConvergent())
    return Callees;
  for (Function &F : *Call.getModule())
    if (Callees.size() < MaxLikelyCallees &&
        F.getFunctionType() == Call.getFunctionType() &&
        F.getCallingConv() == Call.getCallingConv() &&
        (!F.hasLocalLinkage() || F.hasAddressTaken()) && onlyComputes(F))
      Callees.push_back(&F);
  return Callees;
}

bool hasLikelyCallees(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && !likelyCallees(*Call).empty();
}

void assumeLikelyCallees(CallInst &Call) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Differs;
  for (Function *Callee : likelyCallees(Call))
    Differs.push_back(B.CreateICmpNE(Call.getCalledOperand(), Callee));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateAnd(Differs), Call.getIterator(), /*Unreachable=*/true));
  B.CreateIntrinsic(Intrinsic::trap, ArrayRef<Type *>(), {});
  Call.setMemoryEffects(MemoryEffects::readOnly() |
                        MemoryEffects(ErrnoLocation, ModRefInfo::ModRef) |
                        MemoryEffects::inaccessibleMemOnly());
  Call.setDoesNotThrow();
  Call.addFnAttr(Attribute::get(Call.getContext(), AssumedCallees));
}

bool hasAssumedCallees(const CallBase &Call) {
  return Call.hasFnAttr(AssumedCallees);
}

} // namespace polyloom
