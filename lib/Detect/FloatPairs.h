// Calling conventions pass two floats of a structure as one short vector, and
// inlining leaves that in the loop. The model wants each field by itself.

#ifndef POLYLOOM_DETECT_FLOATPAIRS_H
#define POLYLOOM_DETECT_FLOATPAIRS_H

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// In the loops of \p LI, takes apart each load of such a pair that is only
/// taken apart, and each store of one that is only put together for it.
void separatePairs(const llvm::LoopInfo &LI);

} // namespace polyloom

#endif
