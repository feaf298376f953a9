// A copy of the old loops for sizes at which the innermost run only a few
// times. There they are unrolled, with an exit after each iteration, and LLVM
// puts no checks and remainders around them. The copy does what the old loops
// do at any size, so it rests on no assumption.

#ifndef POLYLOOM_DISPATCH_SHORTLOOPS_H
#define POLYLOOM_DISPATCH_SHORTLOOPS_H

#include "polyloom/Dispatch/Dispatch.h"

namespace polyloom {

/// The test for entering the copy. It has no body if there is to be no copy.
InlineTest outlineShortTest(const Scop &S, const Placement &Where,
                            const ShortLoops &Short);

/// Makes the copy. It runs if that test passes and \p New has returned the
/// \p Outcome that the nest is too small.
void copyShortLoops(const Version &New, const Placement &Where,
                    llvm::Value *Outcome);

} // namespace polyloom

#endif
