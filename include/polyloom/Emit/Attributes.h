// What a new function takes over from the function that it came from.

#ifndef POLYLOOM_EMIT_ATTRIBUTES_H
#define POLYLOOM_EMIT_ATTRIBUTES_H

#include "llvm/IR/Function.h"

namespace polyloom {

/// Gives \p New the attributes of \p Parent that say how code is generated, and
/// none of those that describe the parent itself.
void inheritAttributes(llvm::Function &New, const llvm::Function &Parent);

/// Removes from \p Changed and its callers the attributes that new code breaks.
void weakenAttributes(llvm::Function &Changed, bool CallsLibrary,
                      bool WritesGlobals);

} // namespace polyloom

#endif
