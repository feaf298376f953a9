// A Variant is one way to run a nest: some code, and the precondition under
// which it is to run. A nest has a list of them, which ends in its old loops.
// The model's choice is the first one whose precondition holds; timing may make
// another. One that does not get what its code needs, such as memory or a GPU,
// passes on to those after it. All give the same results.

#ifndef POLYLOOM_DISPATCH_VARIANT_H
#define POLYLOOM_DISPATCH_VARIANT_H

#include "polyloom/Emit/Ast.h"
#include "polyloom/Emit/GpuHost.h"

namespace polyloom {

struct Variant {
  /// The first three are new code, which needs the guard to pass, and they
  /// precede the others in a list.
  enum Kind {
    /// Host, which needs a GPU that works and is worth the transfers.
    Gpu,
    /// Loops, on the threads of a team.
    Team,
    /// Loops, on the calling thread.
    Serial,
    /// A copy of the old loops in which the innermost are unrolled.
    Short,
    /// The old loops, which can always run.
    Original
  };
  Kind K;
  /// What new code is made from.
  const Plan *From = nullptr;
  const Ast *Loops = nullptr;
  const GpuHost *Host = nullptr;

  /// All of its parts must hold, and each does by default.
  struct Condition {
    InstructionSet Needs = InstructionSet::Own;
    /// These three only say where it is expected to win; the clock overrules
    /// them.
    SizeTest Sizes;
    llvm::ArrayRef<StrideOf> OddStrides;
    bool OnTrial = false;
    /// The probes of the Scop find the data dense.
    bool DenseData = false;
    /// So many threads can be had, and are worth having.
    int64_t LeastThreads = 1;
    /// Its volume is at least LeastStrip for each thread.
    SizeTest Rows;
    /// These loops are short.
    ShortLoops Inner;
  } When;

  bool isNew() const { return K < Short; }
};

/// The variants of the nest at \p Where, in order: \p Gpu if there is one, the
/// plans that \p Order has chosen, whose loops are \p Code, a copy for short
/// loops if that pays, and the old loops. They refer to the arguments.
std::vector<Variant> listVariants(const Scop &S, const Placement &Where,
                                  const Decision &Order,
                                  const std::list<Ast> &Code,
                                  const GpuHost *Gpu);

} // namespace polyloom

#endif
