// Bottlenecks are why no schedule of a nest is expected to be faster.

#ifndef POLYLOOM_SEARCH_BOTTLENECKS_H
#define POLYLOOM_SEARCH_BOTTLENECKS_H

#include "Cost.h"

namespace polyloom {

/// In words for a remark. \p Best is the cheapest plan that was found.
std::string bottleneckOf(const CostModel &Cost, llvm::ArrayRef<Dependence> Deps,
                         const Plan &Best);

} // namespace polyloom

#endif
