// Which operations give the host's bits on a GPU, and their form there.

#ifndef POLYLOOM_EMIT_GPU_OPERATIONS_H
#define POLYLOOM_EMIT_GPU_OPERATIONS_H

#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

/// Throws Unsupported unless each operation of \p S has such a form, or the
/// IR allows the approximation that the device's math library has.
void screenOperations(const Scop &S, const Options &Opts);

struct HostArithmetic {
  /// Whether the host's code generator makes one operation of llvm.fmuladd.
  bool Fuses;

  static HostArithmetic of(const llvm::Function &F);
};

/// Replaces the calls in \p Kernel, whose callees are still the host's. A
/// square root that would set errno sets the two bytes at \p Errors instead.
void lowerOperations(llvm::Function &Kernel, const HostArithmetic &Like,
                     llvm::Value *Errors);

/// Keeps the back end from making a minimum of `x < 0 ? x : 0`, which would
/// give the other zero. This follows the optimizer.
void keepChoices(llvm::Function &Kernel);

} // namespace polyloom

#endif
