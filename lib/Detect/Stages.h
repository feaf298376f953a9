// Finds the stages of pipelines (Model/Pipelines.h), and the zeros that they
// start with.

#ifndef POLYLOOM_DETECT_STAGES_H
#define POLYLOOM_DETECT_STAGES_H

#include "polyloom/Model/Scop.h"

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// New memory is cleared in other shapes than it is used in. Since it holds
/// nothing before, the model may leave out the stores that do that, and clear
/// all of it. This marks them, if \p Allocation is for a stage.
void markClearing(llvm::Instruction &Allocation, const llvm::LoopInfo &LI);
bool isClearing(const llvm::Instruction &I);
/// Fills the temporary \p ArrayId with the invariant \p Zero before its first
/// use.
void clearFirst(Scop &S, unsigned ArrayId, unsigned Zero);

void findStages(Scop &S);

} // namespace polyloom

#endif
