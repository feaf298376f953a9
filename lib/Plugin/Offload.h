// The pipeline from a Scop to its code for the GPU.

#ifndef POLYLOOM_PLUGIN_OFFLOAD_H
#define POLYLOOM_PLUGIN_OFFLOAD_H

#include "polyloom/Emit/GpuHost.h"
#include "polyloom/Model/Dependences.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The code for \p S, a nest of \p F, which competes with \p OnCpu. Throws a
/// Failure if there is none.
GpuHost offload(Scop &S, const Placement &Where,
                llvm::ArrayRef<Dependence> Deps, const Decision &OnCpu,
                const llvm::Function &F, const Machine &Host,
                const Options &Opts, IslContext &Isl);

} // namespace polyloom

#endif
