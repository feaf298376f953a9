// Chooses what a kernel with a long serial loop reads through shared memory.

#ifndef POLYLOOM_SEARCH_GPU_STAGING_H
#define POLYLOOM_SEARCH_GPU_STAGING_H

#include "../Cost.h"

#include "polyloom/Plan/GpuMapping.h"

namespace polyloom {

/// For a kernel with one loop in threads: the reads of its longest serial loop
/// that the threads of a block share, or that each makes along a row of its
/// own. Nothing that the kernel writes is staged, and no order changes.
std::optional<Staging> planStaging(const CostModel &Cost, const Kernel &K);

} // namespace polyloom

#endif
