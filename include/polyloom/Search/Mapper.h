// Maps a Scop to a GPU.

#ifndef POLYLOOM_SEARCH_MAPPER_H
#define POLYLOOM_SEARCH_MAPPER_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Plan.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The fastest mapping found that runs the main statement in many threads; it
/// has passed the legality check. Throws Unsupported if there is none, or if
/// the nest is too small at every size. \p OnCpu is what it competes with.
Plan chooseMapping(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                   const Plan &OnCpu, const Machine &M, const Options &Opts,
                   IslContext &Isl);

} // namespace polyloom

#endif
