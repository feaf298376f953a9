// The callees that a call through a pointer may have: functions of the module
// that compute a number from what they read, as an activation does. The guard
// tests that the pointer is one of them, so the call's effects are known. It
// stays a call through the pointer, and rounds as it did.

#ifndef POLYLOOM_DETECT_CALLEES_H
#define POLYLOOM_DETECT_CALLEES_H

#include "llvm/IR/Instructions.h"

namespace polyloom {

/// Whether \p I calls through a pointer, and the module has such callees.
bool hasLikelyCallees(llvm::Instruction &I);
/// Makes it a check that fails if \p Call has another callee, and gives it
/// their effects.
void assumeLikelyCallees(llvm::CallInst &Call);
/// Whether that was done to \p Call.
bool hasAssumedCallees(const llvm::CallBase &Call);

} // namespace polyloom

#endif
