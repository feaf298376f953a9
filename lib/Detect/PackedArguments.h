// Packed arguments are array sections that flang's runtime copies to make them
// contiguous, and copies back after the call.

#ifndef POLYLOOM_DETECT_PACKEDARGUMENTS_H
#define POLYLOOM_DETECT_PACKEDARGUMENTS_H

#include "llvm/IR/Function.h"

namespace polyloom {

/// Puts loops in place of the runtime's routines, in the old code too.
void spellOutPacking(llvm::Function &F);

} // namespace polyloom

#endif
