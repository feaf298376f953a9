// A Rewrite is a named step from a Scop to one that computes the same. It has a
// precondition, and changes nothing where that fails. The steps leave a Scop
// with the dependences that the computation needs, not those that earlier
// passes or the choice of variables left behind. Any subset of them is correct.

#ifndef POLYLOOM_REWRITE_REWRITE_H
#define POLYLOOM_REWRITE_REWRITE_H

#include "polyloom/Model/Scop.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>
#include <vector>

namespace polyloom {

struct Rewrite {
  llvm::StringRef Name;
  /// Returns whether the precondition held and the Scop changed. It may declare
  /// an intrinsic in the module.
  bool (*Apply)(Scop &, llvm::Module &);
  /// Whether the statements that a JScop file of version 1 names are those
  /// after this step. What such a step does must never change.
  bool InJScop1;
  /// Whether it adds no arithmetic, run-time check or scratch memory and takes
  /// no order of the loops away, so that there is no reason to decline it.
  bool OnlyRemovesWork;
  /// Whether it leaves each loop as it is, as one that ends on data needs.
  bool KeepsLoops = false;
};

/// In the order in which they apply, where each helps the next.
llvm::ArrayRef<Rewrite> allRewrites();

/// Applies the \p Wanted steps, and returns the names of those that changed
/// \p S. Even if none is wanted, a Scop must pass through here before it is
/// scheduled: its integer reductions lose the flags that only hold in the order
/// of the source.
std::vector<std::string>
applyRewrites(Scop &S, llvm::Module &M,
              llvm::function_ref<bool(const Rewrite &)> Wanted);

} // namespace polyloom

#endif
