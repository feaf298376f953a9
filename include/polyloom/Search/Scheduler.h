// The entry to the search, which takes a Scop from detection to its plans.

#ifndef POLYLOOM_SEARCH_SCHEDULER_H
#define POLYLOOM_SEARCH_SCHEDULER_H

#include "polyloom/Plan/Constraints.h"
#include "polyloom/Search/Trace.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The estimated speed-up below which a nest is left alone.
constexpr double LeastGain = 1.25;

/// What the search asks of its caller, and tells it.
struct SearchClient {
  /// Adds the constraints that refer to the statements after the rewrites. Its
  /// Decision has only their dependences and the names of the rewrites.
  llvm::function_ref<void(const Scop &, const Decision &, Constraints &)>
      Impose;
  /// Hears of each candidate that runs out of its budget or is illegal.
  llvm::function_ref<void(const Failure &)> Dropped;
  Trace *Log = nullptr;
  /// Whether a Decision without plans is to say why.
  bool WantsReason = false;
};

/// Rewrites \p S, and returns the cheapest plans for it that meet \p Rules and
/// pass the legality check. If no statement is left, there is no plan at all.
/// Throws Unsupported if an imposed plan cannot run.
Decision choosePlans(Scop &S, llvm::Module &M, const Machine &Target,
                     Constraints &Rules, IslContext &Isl,
                     const SearchClient &Client);

} // namespace polyloom

#endif
