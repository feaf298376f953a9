// Loops that end on data: a Newton iteration, a search, an escape count. They
// are modelled where the loop around may run them side by side.

#ifndef POLYLOOM_DETECT_EARLYEXITS_H
#define POLYLOOM_DETECT_EARLYEXITS_H

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

unsigned heightOf(const llvm::Loop &L);

/// Whether a model of \p Nest may have \p L end on data. Then the nest has no
/// part that would do better by itself.
bool mayEndOnData(const llvm::Loop &L, const llvm::Loop &Nest);

/// Gives each such loop of the canonical function \p F one block to leave by.
/// Returns whether any had several; \p F is then no longer canonical.
bool joinDataExits(llvm::Function &F);

} // namespace polyloom

#endif
