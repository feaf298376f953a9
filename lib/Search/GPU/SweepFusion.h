// Finds out whether some kernels are sweeps that one kernel can run, and how.

#ifndef POLYLOOM_SEARCH_GPU_SWEEPFUSION_H
#define POLYLOOM_SEARCH_GPU_SWEEPFUSION_H

#include "polyloom/Plan/GpuMapping.h"

namespace polyloom {

/// A kernel that still lacks its tree, and the share of their time that it
/// takes for the statements.
struct FusedKernel {
  Kernel K;
  double Share;
};

/// The fastest kernel for \p Parts, which are the body of the loop along \p
/// Time if there is one.
std::optional<FusedKernel>
fuseSweeps(const Scop &S, llvm::ArrayRef<Kernel> Parts, const Axis *Time);

} // namespace polyloom

#endif
