#include "PackedArguments.h"

#include "Descriptors.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;

namespace polyloom {

/// Puts the code that \p Write makes, which may add blocks, in place of \p
/// Call.
static void replaceCall(CallInst &Call,
                        function_ref<void(IRBuilder<> &)> Write) {
  BasicBlock *Before = Call.getParent(),
             *After = Before->splitBasicBlock(&Call);
  Before->getTerminator()->eraseFromParent();
  IRBuilder<> B(Before);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Write(B);
  B.CreateBr(After);
  Call.eraseFromParent();
}

/// Whether \p Out copies back to the array that \p In has copied.
static bool returnsTo(const CallInst &Out, const CallInst &In) {
  Value *To = Out.getArgOperand(0), *From = In.getArgOperand(1);
  return isa<ConstantPointerNull>(To) || To == From ||
         (isa<AllocaInst>(To) && all_of(To->users(), [&](const User *U) {
            const auto *Copy = dyn_cast<MemCpyInst>(U);
            return U == &Out || (Copy && Copy->getRawSource() == From);
          }));
}

static void spellOutPacking(CallInst &In) {
  Value *Packed = In.getArgOperand(0), *Source = In.getArgOperand(1);
  CallInst *Out = nullptr;
  SmallVector<LoadInst *> Bases;
  DominatorTree DT(*In.getFunction());
  if (!isa<AllocaInst>(Packed))
    return;
  for (User *U : Packed->users()) {
    if (U != &In && !DT.dominates(&In, cast<Instruction>(U)))
      return;
    if (isa<LoadInst>(U) && U->getType()->isPointerTy())
      Bases.push_back(cast<LoadInst>(U));
    else if (!Out && callsFortranRuntime(*U, "_FortranACopyOutAssign"))
      Out = cast<CallInst>(U);
    else if (U != &In)
      return;
  }
  std::optional<Descriptor> From = sourceOf(In, [&](const Use &U) {
    const User *Reader = U.getUser();
    return Reader == &In || Reader == Out || isa<LoadInst>(Reader) ||
           (isa<MemCpyInst>(Reader) && U.getOperandNo() == 1) ||
           callsFortranRuntime(*Reader, "_FortranAIsContiguous", 1);
  });
  if (!From || !Out || !returnsTo(*Out, In) ||
      !all_of(make_second_range(From->Stores),
              [&](StoreInst *Store) { return DT.dominates(Store, &In); }))
    return;
  TargetLibraryInfoImpl Known(tripleOf(*In.getModule()));
  TargetLibraryInfo Library(Known);
  if (!isLibFuncEmittable(In.getModule(), &Library, LibFunc_malloc) ||
      !isLibFuncEmittable(In.getModule(), &Library, LibFunc_free))
    return;
  SmallVector<Value *> Strides;
  Value *Copy = nullptr;
  replaceCall(In, [&](IRBuilder<> &B) {
    Strides = {B.getInt64(From->numberAt(BytesAt))};
    for (int64_t Dim = 0; Dim < From->Rank; ++Dim)
      Strides.push_back(B.CreateMul(Strides.back(),
                                    From->at(ExtentAt + Dim * DimensionBytes)));
    Copy = emitMalloc(
        B.CreateBinaryIntrinsic(Intrinsic::smax, Strides.back(), B.getInt64(1)),
        B, B.GetInsertBlock()->getDataLayout(), &Library);
    copyCells(B, *From, Strides, From->Rank, From->at(BaseAt), Copy);
  });
  replaceCall(*Out, [&](IRBuilder<> &B) {
    if (Value *To = Out->getArgOperand(0); To != Source && isa<AllocaInst>(To))
      for (User *U : to_vector(To->users()))
        if (U != Out)
          cast<Instruction>(U)->eraseFromParent();
    if (!isa<ConstantPointerNull>(Out->getArgOperand(0)))
      copyCells(B, *From, Strides, From->Rank, From->at(BaseAt), Copy, true);
    inferNonMandatoryLibFuncAttrs(*B.CreateFree(Copy)->getCalledFunction(),
                                  Library);
  });
  for (LoadInst *Base : Bases) {
    Base->replaceAllUsesWith(Copy);
    Base->eraseFromParent();
  }
}

void spellOutPacking(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (callsFortranRuntime(I, "_FortranACopyInAssign"))
      Calls.push_back(cast<CallInst>(&I));
  for (CallInst *In : Calls)
    spellOutPacking(*In);
}

} // namespace polyloom
