// Writes a kernel into the device's module, and works out its launch.

#ifndef POLYLOOM_EMIT_GPU_KERNELEMITTER_H
#define POLYLOOM_EMIT_GPU_KERNELEMITTER_H

#include "DeviceArrays.h"
#include "Operations.h"

namespace polyloom {

/// The loops that the grid covers, outermost first. The last is along x, the
/// one before along y, and all others share z.
struct GridLoop {
  /// Its step is the positions that a block takes at a time.
  Axis Along;
  llvm::SmallVector<Range, 2> Ranges;
};
llvm::SmallVector<GridLoop, 3> gridOf(const Scop &S, const Kernel &K);

/// What each thread runs, which for a contraction is nothing; and its loops,
/// which refer to \p Body.
ScheduleTree threadBody(const Scop &S, const Kernel &K);
Ast loopsOf(Scop &S, const Kernel &K, const ScheduleNode &Body,
            llvm::ArrayRef<GridLoop> Grid);

struct KernelTraits {
  HostArithmetic Like;
  /// Whether the device copies to shared memory while its threads go on.
  bool CopiesInBackground;
};

struct Launch {
  /// The blocks along x, y and z.
  std::array<llvm::Value *, 3> Blocks;
  /// The host's value for each parameter. A kernel with folds has one more,
  /// which says whether the launch is the final one.
  llvm::SmallVector<llvm::Value *> Arguments;
};

/// Adds \p K to \p Device as the function \p Name. \p Host is over the model of
/// \p D, and has the origins of the loops on the host.
Launch emitKernel(Values &Host, DeviceScop &D, const Kernel &K,
                  llvm::Module &Device, const llvm::Twine &Name,
                  const KernelTraits &Traits);

} // namespace polyloom

#endif
