// A routine with a source and a destination is often called with one array for
// both. The model takes them to be apart, and is still right if each cell is
// read before it is written, in the old loops and in all new ones.

#ifndef POLYLOOM_MODEL_INPLACE_H
#define POLYLOOM_MODEL_INPLACE_H

#include "polyloom/Model/Dependences.h"

namespace polyloom {

/// Fills Array::MayEqual of \p S, which rewrites have made of \p Source and
/// which has the dependences \p Deps. It holds for every legal plan.
void allowInPlace(Scop &S, const Scop &Source, llvm::ArrayRef<Dependence> Deps);

} // namespace polyloom

#endif
