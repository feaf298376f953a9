// The checks on instructions and loops that need no model.

#ifndef POLYLOOM_DETECT_SCREEN_H
#define POLYLOOM_DETECT_SCREEN_H

#include "polyloom/Detect/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// The values that a math call may leave in errno.
enum ErrnoValues : unsigned { NoErrno = 0, DomainError = 1, RangeError = 2 };
unsigned errnoValuesOf(const llvm::Instruction &I);

/// Whether \p I only informs the optimizer, and is left out of the model.
bool isAnnotation(const llvm::Instruction &I);
/// Whether \p I is a call that only computes its result.
bool isPureCall(const llvm::Instruction &I);
/// Whether control that reaches \p BB aborts, throws or jumps far away.
bool isFailureBlock(const llvm::BasicBlock *BB);

std::optional<Refusal> screen(const llvm::Instruction &I);
/// Screens \p L with all that is inside it.
std::optional<Refusal> screen(const llvm::Loop &L);

} // namespace polyloom

#endif
