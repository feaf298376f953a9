// The checks on instructions and loops that need no model.

#ifndef POLYLOOM_DETECT_SCREEN_H
#define POLYLOOM_DETECT_SCREEN_H

#include "polyloom/Detect/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// Whether \p I is a call that computes its result and may set errno.
bool maySetErrno(const llvm::Instruction &I);

/// Whether \p I only informs the optimizer, and is left out of the model.
bool isAnnotation(const llvm::Instruction &I);
/// Whether \p I is a call that only computes its result.
bool isPureCall(const llvm::Instruction &I);
/// Whether control that reaches \p BB aborts, throws or jumps far away.
bool isFailureBlock(const llvm::BasicBlock *BB);

std::optional<Refusal> screen(const llvm::Instruction &I);
/// Screens \p L with all that is inside it. With \p WithEffects, it may have
/// memory of its own, and calls that keep their order.
std::optional<Refusal> screen(const llvm::Loop &L, bool WithEffects);

} // namespace polyloom

#endif
