// The pipeline from a Scop to its version for the GPU.

#ifndef POLYLOOM_PLUGIN_OFFLOAD_H
#define POLYLOOM_PLUGIN_OFFLOAD_H

#include "Remarks.h"

#include "polyloom/Dispatch/Dispatch.h"
#include "polyloom/Model/Dependences.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The version of \p S, a nest of \p F, that is to be tried before the one for
/// the CPU. If there is none, \p Report says why.
std::optional<Version> offload(Scop &S, const Placement &Where,
                               llvm::ArrayRef<Dependence> Deps,
                               const Plan &OnCpu, const llvm::Function &F,
                               const Machine &Host, const Options &Opts,
                               IslContext &Isl, Remarks &Report);

} // namespace polyloom

#endif
