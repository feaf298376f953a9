// -polyloom-verify: the new version runs first and is undone, the old one runs
// for real, and the two results are compared.

#ifndef POLYLOOM_DISPATCH_VERIFY_H
#define POLYLOOM_DISPATCH_VERIFY_H

#include "Guard.h"
#include "polyloom/Dispatch/Dispatcher.h"

namespace polyloom {

/// Copies all that the Scop, which comes from \p Parent, may write to the heap.
/// \p G fails if that cannot be done.
llvm::Value *takeSnapshot(Values &V, Guard &G, const llvm::Function &Parent);
/// Swaps the snapshot with memory, writing only the bytes that differ.
void exchangeSnapshot(CodeBuilder &B, llvm::Value *Snapshot);

std::vector<Dispatcher::Compared> describeArrays(const Scop &S);

/// Compares memory with \p Snapshot, which it frees, and each pair of
/// \p Results; reports the first difference as one at \p Place, and aborts.
void compareSnapshot(
    CodeBuilder &B, llvm::Value *Snapshot,
    llvm::ArrayRef<Dispatcher::Compared> Arrays,
    llvm::ArrayRef<std::pair<llvm::Value *, llvm::Value *>> Results,
    llvm::StringRef Place);

} // namespace polyloom

#endif
