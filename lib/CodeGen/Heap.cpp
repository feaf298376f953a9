#include "Heap.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

void keepingErrno(Flow &B, Flow::Body Calls) {
  Value *Errno = B.CreateCall(
      B.module().getOrInsertFunction("__errno_location", B.getPtrTy()));
  // LLVM believes that these calls leave errno alone, and would drop the store.
  Value *Old = B.CreateLoad(B.getInt32Ty(), Errno, /*isVolatile=*/true);
  Calls();
  B.CreateStore(Old, Errno, /*isVolatile=*/true);
}

Value *allocate(Flow &B, Value *Bytes) {
  IntegerType *Size = B.getIntPtrTy(B.module().getDataLayout());
  Value *Capped = B.CreateBinaryIntrinsic(Intrinsic::umin, Bytes,
                                          B.getInt64(Size->getBitMask()));
  Value *Memory = nullptr;
  keepingErrno(B, [&] {
    Memory = B.CreateCall(
        B.module().getOrInsertFunction("malloc", B.getPtrTy(), Size),
        B.CreateTrunc(Capped, Size));
  });
  return Memory;
}

void release(Flow &B, Value *Memory) {
  keepingErrno(B, [&] {
    B.CreateCall(
        B.module().getOrInsertFunction("free", B.getVoidTy(), B.getPtrTy()),
        Memory);
  });
}

} // namespace polyloom
