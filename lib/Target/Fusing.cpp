#include "polyloom/Target/Fusing.h"

#include "polyloom/Model/Placement.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral UnfusedMark = "polyloom-unfused";

/// Under wider licences, the fusing is the least of what is open.
static bool mayOnlyContract(const Instruction &I) {
  auto IsOther = [](const Value *V) {
    Type *Ty = V->getType()->getScalarType();
    return Ty->isFloatingPointTy() && !Ty->isFloatTy() && !Ty->isDoubleTy();
  };
  return isa<FPMathOperator>(I) && I.hasAllowContract() &&
         !I.hasAllowReassoc() && !IsOther(&I) &&
         none_of(I.operand_values(), IsOther);
}

/// Replaces \p Sum by a fused operation, if it is the only use of a product.
static Instruction *fuse(Instruction &Sum) {
  bool Subtracts = Sum.getOpcode() == Instruction::FSub;
  if (!Subtracts && Sum.getOpcode() != Instruction::FAdd)
    return nullptr;
  for (unsigned Side : {0, 1}) {
    auto *Product = dyn_cast<Instruction>(Sum.getOperand(Side));
    if (!Product || Product->getOpcode() != Instruction::FMul ||
        !Product->hasOneUse() || Product->getParent() != Sum.getParent() ||
        !mayOnlyContract(*Product))
      continue;
    IRBuilder<> B(&Sum);
    Value *Factor = Product->getOperand(0), *Rest = Sum.getOperand(1 - Side);
    if (Subtracts)
      (Side ? Factor : Rest) = B.CreateFNeg(Side ? Factor : Rest);
    Instruction *New = B.CreateIntrinsic(
        Intrinsic::fma, Sum.getType(), {Factor, Product->getOperand(1), Rest});
    New->copyFastMathFlags(Sum.getFastMathFlags() &
                           Product->getFastMathFlags());
    New->takeName(&Sum);
    Sum.replaceAllUsesWith(New);
    Sum.eraseFromParent();
    Product->eraseFromParent();
    return New;
  }
  return nullptr;
}

static void splitInTwo(Instruction &MultiplyAdd) {
  IRBuilder<> B(&MultiplyAdd);
  B.setFastMathFlags(MultiplyAdd.getFastMathFlags());
  MultiplyAdd.replaceAllUsesWith(B.CreateFAdd(
      B.CreateFMul(MultiplyAdd.getOperand(0), MultiplyAdd.getOperand(1)),
      MultiplyAdd.getOperand(2)));
  MultiplyAdd.eraseFromParent();
}

Fusing::Fusing(Function &F, bool HasFma) : HasFma(HasFma) {
  // The old loops fuse as a routine's own code does, so its bits stay open.
  auto Settles = [&](const Instruction &I) {
    return mayOnlyContract(I) && !(HasFma && isInlined(*I.getParent()));
  };
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (Instruction *New = HasFma && Settles(I) ? fuse(I) : nullptr)
      Fused.push_back(New);
  for (Instruction &I : instructions(F))
    if (Settles(I)) {
      I.setHasAllowContract(false);
      Unfused.push_back(&I);
    }
}

bool Fusing::keepIn(function_ref<bool(const BasicBlock *)> Stays) {
  auto Leaves = [&](Value *V) {
    return V && !Stays(cast<Instruction>(V)->getParent());
  };
  bool AnyStays = false;
  for (Value *V : Unfused)
    if (Leaves(V))
      cast<Instruction>(V)->setHasAllowContract(true);
    else
      AnyStays = true;
  for (Value *V : Fused)
    if (Leaves(V))
      splitInTwo(*cast<Instruction>(V));
  return AnyStays && HasFma;
}

void splitMultiplyAdds(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::fmuladd)
      splitInTwo(I);
  forbidFusing(F);
}

void forbidFusing(Function &F) { F.addFnAttr(UnfusedMark); }

bool fenceProducts(Function &F) {
  if (!F.hasFnAttribute(UnfusedMark))
    return false;
  F.removeFnAttr(UnfusedMark);
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::FMul && !I.hasAllowContract() &&
        !all_of(I.users(), IsaPred<StoreInst>)) {
      Value *Fence =
          IRBuilder<>(I.getNextNode()).CreateArithmeticFence(&I, I.getType());
      I.replaceUsesWithIf(Fence, [&](Use &U) { return U.getUser() != Fence; });
    }
  return true;
}

} // namespace polyloom
