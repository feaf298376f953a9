#include "polyloom/Emit/Heap.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// A function of the C library, which is null in a link without it: -nostdlib
/// leaves no mark in the IR.
static FunctionCallee optionalFunction(CodeBuilder &B, StringRef Name,
                                       Type *Result,
                                       ArrayRef<Type *> Parameters = {}) {
  FunctionType *Ty = FunctionType::get(Result, Parameters, false);
  Function *F = B.module().getFunction(Name);
  if (!F)
    F = Function::Create(Ty, Function::ExternalWeakLinkage, Name, B.module());
  return {Ty, F};
}

static Value *isLinked(CodeBuilder &B, FunctionCallee F) {
  return B.CreateIsNotNull(F.getCallee());
}

static FunctionCallee freeFunction(CodeBuilder &B) {
  return optionalFunction(B, "free", B.getVoidTy(), B.getPtrTy());
}

/// A static link has the function only if the program uses errno.
static Value *errnoAddress(CodeBuilder &B) {
  FunctionCallee Locate = optionalFunction(B, "__errno_location", B.getPtrTy());
  return B.chooseValue(
      isLinked(B, Locate),
      [&] {
        CallInst *Call = B.CreateCall(Locate);
        Call->setDoesNotAccessMemory();
        return Call;
      },
      [&] { return B.slot(B.getInt32Ty()); });
}

// LLVM believes that most calls leave errno alone, and would drop an access
// that is not volatile.
Value *getErrno(CodeBuilder &B) {
  return B.CreateLoad(B.getInt32Ty(), errnoAddress(B), /*isVolatile=*/true);
}

void setErrno(CodeBuilder &B, Value *New) {
  B.CreateStore(New, errnoAddress(B), /*isVolatile=*/true);
}

void keepingErrno(CodeBuilder &B, CodeBuilder::Body Calls) {
  Value *Old = getErrno(B);
  Calls();
  setErrno(B, Old);
}

Value *allocate(CodeBuilder &B, Value *Bytes) {
  IntegerType *Size = B.getIntPtrTy(B.module().getDataLayout());
  Value *Capped = B.CreateBinaryIntrinsic(Intrinsic::umin, Bytes,
                                          B.getInt64(Size->getBitMask()));
  FunctionCallee Malloc = optionalFunction(B, "malloc", B.getPtrTy(), Size);
  // Without the C library's start-up code, these two are the program's own.
  Value *Hosted =
      isLinked(B, optionalFunction(B, "__libc_start_main", B.getInt32Ty()));
  Hosted = B.both(Hosted, isLinked(B, Malloc));
  return B.chooseValue(
      B.both(Hosted, isLinked(B, freeFunction(B))),
      [&] {
        Value *Memory = nullptr;
        keepingErrno(B, [&] {
          Memory = B.CreateCall(Malloc, B.CreateTrunc(Capped, Size));
        });
        return Memory;
      },
      [&] { return ConstantPointerNull::get(B.getPtrTy()); });
}

void release(CodeBuilder &B, Value *Memory) {
  keepingErrno(B, [&] { B.CreateCall(freeFunction(B), Memory); });
}

} // namespace polyloom
