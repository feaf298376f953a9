// A copy of the old loops for sizes at which the innermost run only a few
// times. There they are unrolled, with an exit after each iteration, and LLVM
// puts no checks and remainders around them. The copy does what the old loops
// do at any size, so it rests on no assumption.

#ifndef POLYLOOM_DISPATCH_SHORTLOOPS_H
#define POLYLOOM_DISPATCH_SHORTLOOPS_H

#include "polyloom/Dispatch/Dispatcher.h"

namespace polyloom {

/// Whether the old loops can have a copy for when \p Short holds.
bool mayCopyShortLoops(const Scop &S, const Placement &Where,
                       const ShortLoops &Short);

/// The test for entering the copy.
InlineTest outlineShortTest(const Scop &S, const Placement &Where,
                            const ShortLoops &Short);

/// Makes the copy, if \p D has that test. It runs if the test passes and the
/// \p Outcome is that the nest is too small.
void copyShortLoops(const Dispatcher &D, llvm::Value *Outcome);

/// Unrolls the innermost loops of all such copies in \p F.
void unrollShortLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polyloom

#endif
