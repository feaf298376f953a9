// LLVM keeps a mask as a vector of bits. Where the processor has no registers
// for those, it packs them into narrow numbers at the end of each block and
// spreads them out again in the next. Masks that are as wide as the data stay
// as they are, but only if no later pass narrows them.

#ifndef POLYLOOM_EMIT_MASKS_H
#define POLYLOOM_EMIT_MASKS_H

#include "llvm/IR/Function.h"

namespace polyloom {

/// Notes that masks of \p F outlive their blocks.
void noteMasks(llvm::Function &F);
/// For the end of the pipeline. Returns whether \p F had that note.
bool widenMasks(llvm::Function &F);

} // namespace polyloom

#endif
