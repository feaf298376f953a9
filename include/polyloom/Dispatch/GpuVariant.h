// Turns a Plan into a version of the nest that drives a GPU.

#ifndef POLYLOOM_DISPATCH_GPUVARIANT_H
#define POLYLOOM_DISPATCH_GPUVARIANT_H

#include "polyloom/Dispatch/Dispatch.h"
#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// Throws Unsupported unless this compiler can make kernels for \p Host, and
/// a GPU gives the host's bits for each operation of \p S.
void screenForGpu(const Scop &S, const llvm::Function &Host,
                  const Options &Opts);

/// What is wrong with the options for the GPU, or nothing.
std::string checkGpuOptions(const Options &Opts);

/// Like emitVersion(). The version has a guard of its own, and also returns
/// without having changed anything if the GPU is missing, fails or would be
/// slower. \p Place names the nest in messages at run time. Throws
/// LimitExceeded if the nest's data cannot be moved safely.
Version emitGpuVersion(Scop &S, const Placement &Where, const Plan &Map,
                       llvm::StringRef Name, llvm::StringRef Place,
                       const Options &Opts, IslContext &Isl);

} // namespace polyloom

#endif
