// Where a thread is in its block and its grid, and what a block shares.

#ifndef POLYLOOM_EMIT_GPU_GRID_H
#define POLYLOOM_EMIT_GPU_GRID_H

#include "Runs.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

namespace polyloom {

enum GridAxis { GridX, GridY, GridZ };

/// Reads one of the registers for x, y and z, of which \p ForX is the first.
inline llvm::Value *specialRegister(CodeBuilder &B, llvm::Intrinsic::ID ForX,
                                    GridAxis Along) {
  return B.CreateZExt(B.CreateIntrinsic(ForX + Along, {}), B.getInt64Ty());
}

inline llvm::Value *threadIndex(CodeBuilder &B, GridAxis Along) {
  return specialRegister(B, llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, Along);
}

/// Writes \p Each for the offsets below \p Count that fall to this block, which
/// takes \p Share of them at a time, moved by \p Own. A grid of any size covers
/// them all.
inline void forShares(CodeBuilder &B, GridAxis Along, llvm::Value *Count,
                      int64_t Share, llvm::Value *Own,
                      llvm::function_ref<void(llvm::Value *)> Each) {
  using namespace llvm::Intrinsic;
  llvm::Value *Block = specialRegister(B, nvvm_read_ptx_sreg_ctaid_x, Along);
  llvm::Value *Blocks = specialRegister(B, nvvm_read_ptx_sreg_nctaid_x, Along);
  B.loop(B.plus(B.times(Block, Share), Own),
         [&](llvm::Value *Offset) { return B.CreateICmpSLT(Offset, Count); },
         B.times(Blocks, Share), Each,
         {B.property("llvm.loop.unroll.disable")});
}

inline llvm::GlobalVariable *sharedArray(llvm::Module &Device, llvm::Type *Ty,
                                         int64_t Count) {
  using namespace llvm;
  constexpr unsigned SharedSpace = 3;
  Type *All = ArrayType::get(Ty, Count);
  auto *Shared = new GlobalVariable(
      Device, All, false, GlobalValue::InternalLinkage, UndefValue::get(All),
      "staged", nullptr, GlobalValue::NotThreadLocal, SharedSpace);
  Shared->setAlignment(Align(16));
  return Shared;
}

inline void barrier(CodeBuilder &B) {
  B.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                    {B.getInt32(0)});
}

} // namespace polyloom

#endif
