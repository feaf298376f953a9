// A loop by itself has no other order to gain from. It is worth a model only if
// a part of it keeps LLVM from vectorizing the rest.

#ifndef POLYLOOM_DETECT_HELDLOOPS_H
#define POLYLOOM_DETECT_HELDLOOPS_H

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// Whether the innermost loop \p L keeps a floating-point record, or has much
/// arithmetic beside an ordered sum, a math function, or cells that lie apart.
/// This is cheap.
bool isHeldBack(const llvm::Loop &L);

} // namespace polyloom

#endif
