#include "Grid.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace polyloom {

static Value *callOpenCl(CodeBuilder &B, StringRef Name, Type *Result,
                         unsigned Argument) {
  FunctionCallee Callee = B.module().getOrInsertFunction(
      ("_Z" + Twine(Name.size()) + Name + "j").str(), Result, B.getInt32Ty());
  auto *Builtin = cast<Function>(Callee.getCallee());
  Builtin->setCallingConv(CallingConv::SPIR_FUNC);
  Builtin->setConvergent();
  CallInst *Call = B.CreateCall(Callee, B.getInt32(Argument));
  Call->setCallingConv(CallingConv::SPIR_FUNC);
  return Call;
}

/// \p ForX is the first of three intrinsics.
static Value *readGrid(CodeBuilder &B, Intrinsic::ID ForX, StringRef InOpenCl,
                       GridAxis Along) {
  if (isForOpenCl(B.module()))
    return callOpenCl(B, InOpenCl, B.getInt64Ty(), Along);
  return B.CreateZExt(B.CreateIntrinsic(ForX + Along, ArrayRef<Type *>(), {}),
                      B.getInt64Ty());
}

Value *threadIndex(CodeBuilder &B, GridAxis Along) {
  return readGrid(B, Intrinsic::nvvm_read_ptx_sreg_tid_x, "get_local_id",
                  Along);
}

Value *blockIndex(CodeBuilder &B, GridAxis Along) {
  return readGrid(B, Intrinsic::nvvm_read_ptx_sreg_ctaid_x, "get_group_id",
                  Along);
}

Value *blockCount(CodeBuilder &B, GridAxis Along) {
  return readGrid(B, Intrinsic::nvvm_read_ptx_sreg_nctaid_x, "get_num_groups",
                  Along);
}

Value *freshThreadIndex(CodeBuilder &B, GridAxis Along, int64_t Count) {
  if (isForOpenCl(B.module()))
    return threadIndex(B, Along);
  CallInst *Read = B.CreateCall(InlineAsm::get(
      FunctionType::get(B.getInt32Ty(), false),
      std::string("mov.u32 $0, %tid.") + "xyz"[Along] + ";", "=r", true));
  Read->addRangeRetAttr({APInt(32, 0), APInt(32, Count)});
  return B.CreateZExt(Read, B.getInt64Ty());
}

void forShares(CodeBuilder &B, GridAxis Along, Value *Count, int64_t Share,
               Value *Own, function_ref<void(Value *)> Each) {
  Value *Block = blockIndex(B, Along), *Blocks = blockCount(B, Along);
  B.loop(B.plus(B.times(Block, Share), Own),
         [&](Value *Offset) { return B.CreateICmpSLT(Offset, Count); },
         B.times(Blocks, Share), Each,
         {B.property("llvm.loop.unroll.disable")});
}

GlobalVariable *sharedArray(Module &Device, Type *Ty, int64_t Count) {
  Type *All = ArrayType::get(Ty, Count);
  auto *Shared = new GlobalVariable(
      Device, All, false, GlobalValue::InternalLinkage, UndefValue::get(All),
      "staged", nullptr, GlobalValue::NotThreadLocal, SharedSpace);
  Shared->setAlignment(Align(16));
  return Shared;
}

void barrier(CodeBuilder &B) {
  constexpr unsigned LocalFence = 1;
  if (isForOpenCl(B.module()))
    callOpenCl(B, "barrier", B.getVoidTy(), LocalFence);
  else
    createCudaBarrier(B);
}

} // namespace polyloom
