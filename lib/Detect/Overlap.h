// The pairs of arrays that need no check for overlap at run time.

#ifndef POLYLOOM_DETECT_OVERLAP_H
#define POLYLOOM_DETECT_OVERLAP_H

#include "Accesses.h"

namespace polyloom {

/// Fills Array::Apart. Throws a Refusal if an array of unknown extent may
/// overlap another that it conflicts with.
void separateArrays(Scop &S, const Region &R,
                    llvm::ArrayRef<Accesses::Use> Uses,
                    llvm::BatchAAResults &AA);

} // namespace polyloom

#endif
