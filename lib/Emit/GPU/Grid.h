// Where a thread is in its block and its grid, and what a block shares.

#ifndef POLYLOOM_EMIT_GPU_GRID_H
#define POLYLOOM_EMIT_GPU_GRID_H

#include "Runs.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/Module.h"

namespace polyloom {

enum GridAxis { GridX, GridY, GridZ };
/// The same for PTX and for SPIR-V.
constexpr unsigned GlobalSpace = 1, SharedSpace = 3;

inline bool isForOpenCl(const llvm::Module &Device) {
  return tripleOf(Device).isSPIRV();
}

llvm::Value *threadIndex(CodeBuilder &B, GridAxis Along);
llvm::Value *blockIndex(CodeBuilder &B, GridAxis Along);
llvm::Value *blockCount(CodeBuilder &B, GridAxis Along);
/// The thread's index below \p Count, which LLVM does not know to be the same
/// as before.
llvm::Value *freshThreadIndex(CodeBuilder &B, GridAxis Along, int64_t Count);

/// Writes \p Each for the offsets below \p Count that fall to this block, which
/// takes \p Share of them at a time, moved by \p Own. A grid of any size covers
/// them all.
void forShares(CodeBuilder &B, GridAxis Along, llvm::Value *Count,
               int64_t Share, llvm::Value *Own,
               llvm::function_ref<void(llvm::Value *)> Each);

llvm::GlobalVariable *sharedArray(llvm::Module &Device, llvm::Type *Ty,
                                  int64_t Count);
void barrier(CodeBuilder &B);

} // namespace polyloom

#endif
