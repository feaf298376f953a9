#include "Assignments.h"

#include "Allocations.h"
#include "Descriptors.h"
#include "Routines.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polyloom {

static std::optional<Descriptor> rightSideOf(const Instruction &I) {
  if (!callsFortranRuntime(I, "_FortranAAssign") || !I.getType()->isVoidTy() ||
      isInlinedCall(I))
    return std::nullopt;
  std::optional<Descriptor> D = sourceOf(cast<CallInst>(I), [&](const Use &U) {
    return &U == &I.getOperandUse(1);
  });
  auto *Base = D ? dyn_cast<Instruction>(D->at(BaseAt)) : nullptr;
  return Base && isAllocation(*Base) ? D : std::nullopt;
}

bool isAssignment(const Instruction &I) {
  return rightSideOf(I) || callsFortranRuntime(I, "_FortranACopyInAssign");
}

static void spellOut(CallInst &Call, const Descriptor &From) {
  BasicBlock *Body = makeRoomForBody(Call);
  for (StoreInst *Store : make_second_range(From.Stores))
    Store->moveBefore(*Call.getParent(), Call.getIterator());
  Body->getTerminator()->eraseFromParent();
  IRBuilder<> B(Body);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  auto *Otherwise = BasicBlock::Create(B.getContext(), "", Body->getParent());
  auto Field = [&](Type *Ty, int64_t Offset) {
    return B.CreateLoad(
        Ty, B.CreatePtrAdd(Call.getArgOperand(0), B.getInt64(Offset)));
  };
  Value *Target = Field(B.getPtrTy(), BaseAt);
  // One number for all that may be amiss makes one parameter.
  Value *Misfit = B.CreateZExt(B.CreateIsNull(Target), B.getInt64Ty());
  auto Expect = [&](Value *Found, Value *Wanted) {
    Misfit = B.CreateOr(
        Misfit, B.CreateZExt(B.CreateICmpNE(Found, Wanted), B.getInt64Ty()));
  };
  SmallVector<Value *> Strides;
  for (int64_t At = 0; At < From.Rank * DimensionBytes; At += DimensionBytes) {
    Expect(Field(B.getInt64Ty(), ExtentAt + At), From.at(ExtentAt + At));
    Strides.push_back(Field(B.getInt64Ty(), StrideAt + At));
  }
  Value *Bytes = B.getInt64(From.numberAt(BytesAt));
  Expect(std::exchange(Strides[0], Bytes), Bytes);
  auto *Copies = BasicBlock::Create(B.getContext(), "", Body->getParent());
  B.CreateCondBr(B.CreateICmpSLT(Misfit, B.getInt64(1)), Copies, Otherwise);
  B.SetInsertPoint(Copies);
  copyCells(B, From, Strides, From.Rank, From.at(BaseAt), Target);
  B.CreateBr(Call.getParent());
  B.SetInsertPoint(Otherwise);
  B.CreateIntrinsic(Intrinsic::trap, ArrayRef<Type *>(), {});
  B.CreateUnreachable();
}

bool spellOutAssignments(Function &F) {
  SmallVector<std::pair<CallInst *, Descriptor>, 0> Calls;
  std::optional<DominatorTree> DT;
  for (Instruction &I : instructions(F))
    if (std::optional<Descriptor> From = rightSideOf(I)) {
      if (!DT)
        DT.emplace(F);
      if (all_of(make_second_range(From->Stores),
                 [&](StoreInst *Store) { return DT->dominates(Store, &I); }))
        Calls.push_back({cast<CallInst>(&I), *From});
    }
  for (auto &[Call, From] : Calls)
    spellOut(*Call, From);
  return !Calls.empty();
}

} // namespace polyloom
