// Prints an offloaded nest for people to read.

#ifndef POLYLOOM_EMIT_GPU_LISTING_H
#define POLYLOOM_EMIT_GPU_LISTING_H

#include "Footprints.h"

namespace polyloom {

/// The schedule, with the kernels and what their threads run.
void printMapping(const Scop &S, const Plan &Map, llvm::raw_ostream &OS);

/// The host's code and the kernels as C. \p S is on the device's arrays.
void printCode(Scop S, const Plan &Map, const Footprints &Prints,
               llvm::raw_ostream &OS);

} // namespace polyloom

#endif
