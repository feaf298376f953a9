// The addresses in an innermost loop of new code are long sums over the loops
// around it. LLVM's strength reduction tries all ways to group such sums, which
// takes a third of its time for the function. It gets them as an opaque start
// plus a multiple of one counter.

#ifndef POLYLOOM_EMIT_ADDRESSES_H
#define POLYLOOM_EMIT_ADDRESSES_H

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// Marks \p F for settleAddresses().
void noteAddresses(llvm::Function &F);
/// To be run after all passes that would take the sums apart again. Returns
/// whether \p F was marked.
bool settleAddresses(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polyloom

#endif
