// A GpuHost is the function that runs a plan on a GPU: it moves the data, and
// launches the kernels, which it holds as PTX or SPIR-V. The guard must have
// passed.

#ifndef POLYLOOM_EMIT_GPUHOST_H
#define POLYLOOM_EMIT_GPUHOST_H

#include "polyloom/Model/Placement.h"
#include "polyloom/Plan/Plan.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

struct GpuHost {
  struct EraseIfUnused {
    void operator()(llvm::Function *F) const {
      if (F->use_empty())
        F->eraseFromParent();
    }
  };

  Plan Map;
  /// It takes the live-ins, the invariants Surveyed, the offset and the number
  /// of the bytes that each array of Measured lies in, and an address for each
  /// live-out. It returns zero if it ran. If the GPU is missing or fails, it
  /// has changed nothing, and returns one more than the index of the cause in
  /// Reasons.
  std::unique_ptr<llvm::Function, EraseIfUnused> Body;
  llvm::SmallVector<llvm::Value *> LiveIns;
  std::vector<std::string> Reasons;
  llvm::SmallVector<unsigned> Surveyed, Measured;
  /// Boxes of cells, with the bytes that cross for each cell.
  std::vector<std::pair<llvm::SmallVector<Range, 4>, int64_t>> Traffic;

  static constexpr const char *Missing =
      "the GPU is missing or not worth starting";
};

class Values;

/// The model's seconds for a run of a nest, as doubles: on the CPU, and how
/// many of those the GPU saves, with a margin for error.
struct GpuEstimate {
  llvm::Value *OnCpu, *Saving;
};
GpuEstimate emitEstimate(Values &V, const GpuHost &Host);
/// Counts \p Seconds as saved, and tells whether the driver is worth starting.
llvm::Value *emitIsReady(Values &V, llvm::Value *Seconds);

/// Throws Unsupported unless this compiler can make kernels for \p Host, and
/// a GPU gives the host's bits for each operation of \p S.
void screenForGpu(const Scop &S, const llvm::Function &Host,
                  const Options &Opts);

/// What is wrong with the options for the GPU, or nothing.
std::string checkGpuOptions(const Options &Opts);

/// Adds the function for \p Map to the module of \p Where. \p Name is that of
/// the function that the Scop came from, and \p Place names the nest in
/// messages at run time. Throws a Failure if its data cannot be moved safely.
GpuHost emitGpuHost(Scop &S, const Placement &Where, Plan Map,
                    llvm::StringRef Name, llvm::StringRef Place,
                    const Options &Opts, IslContext &Isl);

} // namespace polyloom

#endif
