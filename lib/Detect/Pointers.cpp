#include "Pointers.h"

#include "Allocations.h"
#include "Routines.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// How often the integer \p V counts the object's address.
int Pointers::timesIn(const Value *V, unsigned Depth) const {
  if (const auto *Cast = dyn_cast<PtrToIntInst>(V))
    return All.contains(Cast->getOperand(0));
  const auto *Sum = dyn_cast<BinaryOperator>(V);
  if (!Sum || !Depth ||
      !is_contained({Instruction::Add, Instruction::Sub}, Sum->getOpcode()))
    return 0;
  int Second = timesIn(Sum->getOperand(1), Depth - 1);
  return timesIn(Sum->getOperand(0), Depth - 1) +
         (Sum->getOpcode() == Instruction::Add ? Second : -Second);
}

/// Whether \p Store puts a pointer into a variable that only routines get, as
/// into a Fortran descriptor. Their bodies have it directly.
static bool fillsArgument(const StoreInst &Store) {
  SmallVector<const Value *> Parts = {
      getUnderlyingObject(Store.getPointerOperand())};
  if (!isa<AllocaInst>(Parts[0]))
    return false;
  while (!Parts.empty())
    for (const Use &U : Parts.pop_back_val()->uses())
      if (const auto *I = cast<Instruction>(U.getUser());
          isa<GetElementPtrInst>(I))
        Parts.push_back(I);
      else if (!isAnnotation(*I) &&
               !(isa<StoreInst>(I) && U.getOperandNo() == 1))
        return false;
  return true;
}

Pointers::Pointers(const Instruction &Object,
                   function_ref<bool(const Instruction &)> Matters) {
  constexpr size_t MaxPointers = 512;
  SmallVector<const Instruction *> Joins, Numbers;
  All.insert(&Object);
  for (size_t Next = 0; Next != All.size() && !Escapes; ++Next)
    for (const Use &U : All[Next]->uses()) {
      const auto &I = *cast<Instruction>(U.getUser());
      if (!Matters(I))
        continue;
      if (isa<PHINode, SelectInst, ICmpInst>(I))
        Joins.push_back(&I);
      // LLVM repeats an allocation on the paths for empty loops.
      if (isa<PHINode>(I))
        for (const Value *V : I.operand_values())
          if (isa<CallBase>(V) && isAllocation(*cast<CallBase>(V)))
            All.insert(V);
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(I))
        All.insert(&I);
      else if (isa<PtrToIntInst>(I))
        Numbers.push_back(&I);
      else if (isa<LoadInst, MemIntrinsic>(I) || isCallBlock(*I.getParent()) ||
               (isa<StoreInst>(I) &&
                (U.getOperandNo() == 1 || fillsArgument(cast<StoreInst>(I)))) ||
               (isRelease(I) && U.getOperandNo() == 0))
        Uses.push_back(&I);
      else if (!isa<ICmpInst>(I) && !isAnnotation(I))
        Escapes = true;
      Escapes |= All.size() > MaxPointers;
    }
  // An empty container has a null or a dangling pointer.
  for (const Instruction *Join : Joins)
    for (const Value *V : Join->operand_values())
      Escapes |= V->getType()->isPointerTy() && !All.contains(V) &&
                 !isa<ConstantData>(V) &&
                 (isa<ICmpInst>(Join) ||
                  Operator::getOpcode(V) != Instruction::IntToPtr ||
                  !isa<Constant>(V));
  // Its address must cancel out of any number.
  while (!Numbers.empty() && !Escapes) {
    const Instruction *Number = Numbers.pop_back_val();
    if (!timesIn(Number))
      continue;
    Escapes |= All.size() > MaxPointers;
    if (All.insert(Number))
      for (const User *U : Number->users())
        if (const auto *I = cast<Instruction>(U); Matters(*I)) {
          Escapes |= !is_contained({Instruction::Add, Instruction::Sub},
                                   I->getOpcode());
          Numbers.push_back(I);
        }
  }
}

} // namespace polyloom
