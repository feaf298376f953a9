// Tests at run time whether loops are long enough.

#ifndef POLYLOOM_EMIT_SIZETEST_H
#define POLYLOOM_EMIT_SIZETEST_H

#include "polyloom/Dispatch/Dispatch.h"
#include "polyloom/Emit/Values.h"

namespace polyloom {

/// Whether any of \p Tests passes, and the stage from which on that is known.
llvm::Value *emitSizeTest(Values &V, llvm::ArrayRef<SizeTest> Tests);
unsigned stageOf(const Scop &S, llvm::ArrayRef<SizeTest> Tests);

/// The test that \p Emit emits, for a Scop of \p Parent. It may use only the
/// invariants of stage zero.
InlineTest outlineTest(const Scop &S, llvm::Function &Parent,
                       llvm::function_ref<llvm::Value *(Values &)> Emit);
/// Inlines \p Call of such a test, and erases the function.
void inlineTest(llvm::CallInst &Call);

/// The volume of \p Test, or some large number if it is larger still.
llvm::Value *emitVolume(Values &V, const SizeTest &Test);

} // namespace polyloom

#endif
