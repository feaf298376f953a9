// Folds are the reductions and the extrema that all threads of a kernel share.
//
// Each thread folds its own instances, each block its threads in a tree, and a
// second launch of one block folds the blocks. The grid depends on the sizes
// alone, and so does that order. Of equal extrema, which may be zeros of two
// signs, the one wins that the source would keep.

#ifndef POLYLOOM_EMIT_GPU_FOLDS_H
#define POLYLOOM_EMIT_GPU_FOLDS_H

#include "DeviceArrays.h"

namespace polyloom {

/// The most blocks of such a kernel, and the bytes for their results.
constexpr int64_t MaxFoldingBlocks = 1024;
int64_t bytesForFolds(const Scop &S, const Kernel &K);

/// Runs \p Loops unless \p IsFinal, and then folds. \p Partials is that memory.
void emitFolds(Values &V, Memory &Mem, const Kernel &K, llvm::Value *Partials,
               llvm::Value *IsFinal, CodeBuilder::Body Loops);

} // namespace polyloom

#endif
