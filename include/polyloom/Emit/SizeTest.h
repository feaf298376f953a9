// Tests at run time whether loops are long enough.

#ifndef POLYLOOM_EMIT_SIZETEST_H
#define POLYLOOM_EMIT_SIZETEST_H

#include "polyloom/Emit/Values.h"
#include "polyloom/Plan/Precondition.h"

namespace polyloom {

/// Whether any of \p Tests passes, and the stage from which on that is known.
llvm::Value *emitSizeTest(Values &V, llvm::ArrayRef<SizeTest> Tests);
unsigned stageOf(const Scop &S, llvm::ArrayRef<SizeTest> Tests);

/// A condition on live-ins, as a function that is there to be inlined once.
struct InlineTest {
  llvm::Function *Body = nullptr;
  llvm::SmallVector<llvm::Value *> Inputs;
};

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
