// What is left of a panel beside its bulk is a small corner on the diagonal,
// and an arm along each iterator that leads away from it. Only the corner has
// to run on one thread: the rows or columns of an arm wait for it, but not for
// each other.

#ifndef POLYLOOM_SEARCH_ARMS_H
#define POLYLOOM_SEARCH_ARMS_H

#include "Cost.h"
#include "polyloom/Model/Dependences.h"

namespace polyloom {

/// \p Root with the corner and the arms of each innermost panel one after
/// another, or null if no panel has an arm. Its legality is not checked.
ScheduleTree withArms(const CostModel &Cost, llvm::ArrayRef<Dependence> Deps,
                      const ScheduleTree &Root);

} // namespace polyloom

#endif
