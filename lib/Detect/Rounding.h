// Operations whose bits depend on the loops around them, without any fast-math
// flag to show for it. LLVM rounds a product that it has folded, but not one
// that it fuses; it folds a math function with another algorithm than the
// library's, and vectorizes it with yet another; and it reorders the minima and
// maxima of floats, though that decides which of two zeros they give.

#ifndef POLYLOOM_DETECT_ROUNDING_H
#define POLYLOOM_DETECT_ROUNDING_H

#include "Region.h"
#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// What a new version must do to compute as the old loops will.
struct Precautions {
  /// Operands that LLVM must not take for constants, as it may in new loops.
  llvm::DenseSet<const llvm::Use *> Hidden;
  /// Minima and maxima for which it does not matter which zero they give.
  llvm::DenseSet<const llvm::Instruction *> AnyZero;
  /// Those with a literal zero, which must win a tie in vectors of any length.
  llvm::DenseSet<const llvm::Instruction *> LiteralWins;
};

/// Throws a Refusal if it cannot be foreseen how the loops of \p R will round.
Precautions checkRounding(const Region &R, llvm::FunctionAnalysisManager &FAM,
                          const Options &Opts);

} // namespace polyloom

#endif
