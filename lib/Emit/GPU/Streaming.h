// Writes the kernel for some Sweeps: one block's walk along its strip.

#ifndef POLYLOOM_EMIT_GPU_STREAMING_H
#define POLYLOOM_EMIT_GPU_STREAMING_H

#include "DeviceArrays.h"

namespace polyloom {

/// The origins of the strip come first. Those of these two levels are the first
/// time step of the launch, and the copy of the arrays that it reads: 0 or 1.
inline unsigned timeLevel(const Sweeps &Of) { return Of.Strip.size(); }
inline unsigned copyLevel(const Sweeps &Of) { return Of.Strip.size() + 1; }

/// Ranges that cover the places that are written, along one axis.
llvm::SmallVector<Range, 2> placesOf(const Scop &S, const Sweeps &Of,
                                     unsigned Dim);

void emitSweeps(Values &V, Memory &Mem, const DeviceScop &D, const Kernel &K);

} // namespace polyloom

#endif
