// Works out at run time whether a nest is faster on the GPU.

#ifndef POLYLOOM_EMIT_GPU_SAVING_H
#define POLYLOOM_EMIT_GPU_SAVING_H

#include "polyloom/Emit/Values.h"

#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// The seconds that the GPU is expected to save, with a margin for error, if
/// \p Bytes cross. Both are doubles.
llvm::Value *emitSaving(Values &V, const Plan &Map, llvm::Value *Bytes);

} // namespace polyloom

#endif
