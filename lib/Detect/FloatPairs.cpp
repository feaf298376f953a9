#include "FloatPairs.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace polyloom {

static bool isPairAccess(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return false;
  auto *Ty = dyn_cast<FixedVectorType>(accessedType(I));
  return Ty && Ty->getNumElements() == 2 && Ty->getElementType()->isFloatTy();
}

/// The load of the element \p Index, or else the store of \p Stored there.
static Instruction *halfOf(Instruction &Access, unsigned Index,
                           Value *Stored = nullptr) {
  IRBuilder<> B(&Access);
  Value *Pointer = B.CreateConstGEP1_64(
      B.getFloatTy(), getLoadStorePointerOperand(&Access), Index);
  Align Alignment = commonAlignment(getLoadStoreAlignment(&Access), 4 * Index);
  Instruction *Half =
      Stored ? static_cast<Instruction *>(
                   B.CreateAlignedStore(Stored, Pointer, Alignment))
             : B.CreateAlignedLoad(B.getFloatTy(), Pointer, Alignment);
  Half->copyMetadata(Access,
                     {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                      LLVMContext::MD_access_group});
  return Half;
}

static void separateStore(StoreInst &Store) {
  Value *Pair = Store.getValueOperand();
  std::array Halves = {findScalarElement(Pair, 0), findScalarElement(Pair, 1)};
  if (!isa<InsertElementInst>(Pair) || is_contained(Halves, nullptr))
    return;
  for (auto [Index, Half] : enumerate(Halves))
    halfOf(Store, Index, Half);
  Store.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Pair);
}

static void separateLoad(LoadInst &Load) {
  auto TakesHalf = [](const User *U) {
    const auto *Index = isa<ExtractElementInst>(U)
                            ? dyn_cast<ConstantInt>(U->getOperand(1))
                            : nullptr;
    return Index && Index->getValue().ult(2);
  };
  if (!all_of(Load.users(), TakesHalf))
    return;
  std::array<Value *, 2> Halves = {};
  for (User *U : make_early_inc_range(Load.users())) {
    unsigned Index = cast<ConstantInt>(U->getOperand(1))->getZExtValue();
    if (!Halves[Index])
      Halves[Index] = halfOf(Load, Index);
    U->replaceAllUsesWith(Halves[Index]);
    cast<Instruction>(U)->eraseFromParent();
  }
  Load.eraseFromParent();
}

void separatePairs(const LoopInfo &LI) {
  SmallVector<WeakVH> Found;
  for (const Loop *L : LI)
    for (BasicBlock *BB : L->blocks())
      for (Instruction &I : *BB)
        if (isPairAccess(I))
          Found.push_back(&I);
  for (Value *V : Found)
    if (auto *Store = dyn_cast_or_null<StoreInst>(V))
      separateStore(*Store);
    else if (V)
      separateLoad(*cast<LoadInst>(V));
}

} // namespace polyloom
