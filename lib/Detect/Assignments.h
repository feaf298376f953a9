// flang computes the right side of an array assignment in a temporary, and has
// its runtime copy that, since the left side may have to be allocated anew.
// Where it has the right shape already, the call is a routine (Routines.h)
// whose body copies the cells.

#ifndef POLYLOOM_DETECT_ASSIGNMENTS_H
#define POLYLOOM_DETECT_ASSIGNMENTS_H

#include "llvm/IR/Function.h"

namespace polyloom {

/// Whether \p I is such a call, of an array of numbers, or packs one.
bool isAssignment(const llvm::Instruction &I);
/// Gives them their bodies. Returns whether there were any; \p F is then no
/// longer canonical.
bool spellOutAssignments(llvm::Function &F);

} // namespace polyloom

#endif
