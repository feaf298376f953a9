// Prepares a new function for the passes that follow the plugin.

#ifndef POLYLOOM_DISPATCH_CLEANUP_H
#define POLYLOOM_DISPATCH_CLEANUP_H

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// Simplifies \p F as far as the passes after the plugin would not.
void cleanUp(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polyloom

#endif
