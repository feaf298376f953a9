// LoopTimers are what -polyloom-profile puts around the loops that were left
// alone.

#ifndef POLYLOOM_DISPATCH_LOOPTIMERS_H
#define POLYLOOM_DISPATCH_LOOPTIMERS_H

#include "polyloom/Support/RunProfile.h"

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// Times each innermost of the loops of \p F for which \p FactsOf has some, and
/// that hold no optimized nest. Returns whether there was any.
bool addLoopTimers(
    llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
    llvm::function_ref<std::optional<NestFacts>(const llvm::Loop &)> FactsOf);

} // namespace polyloom

#endif
