// Writes a kernel whose serial loop runs in slices, on tiles in shared memory.
//
// The whole block goes through the same slices, threads without instances too,
// so all of them reach each barrier.

#ifndef POLYLOOM_EMIT_GPU_SLICES_H
#define POLYLOOM_EMIT_GPU_SLICES_H

#include "DeviceArrays.h"

namespace polyloom {

/// Adds the tiles of \p K to \p Device and, as arrays, to \p D, and has the
/// staged reads go there.
void addTiles(DeviceScop &D, const Kernel &K, llvm::Module &Device);

/// The body of \p K, with only the current slice of its staged loop.
ScheduleTree slicedBody(const Scop &S, const Kernel &K);

/// \p Code is that of the sliced body. The origin of the block is bound.
void emitSlices(Values &V, Memory &Mem, const Ast &Code, const DeviceScop &D,
                const Kernel &K);

} // namespace polyloom

#endif
