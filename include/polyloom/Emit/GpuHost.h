// A GpuHost is the function that runs a plan on a GPU: it moves the data, and
// launches the kernels, which it holds as PTX. The guard must have passed.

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
  /// It takes the live-ins, then an address for each live-out, and returns zero
  /// if it ran. If the GPU is missing, fails or would be slower, it has changed
  /// nothing, and returns one more than the index of the cause in Reasons.
  std::unique_ptr<llvm::Function, EraseIfUnused> Body;
  llvm::SmallVector<llvm::Value *> LiveIns;
  std::vector<std::string> Reasons;
  /// Arrays of which it reads more than the old loops may. The caller must
  /// check that each stays within so many bytes from its base.
  llvm::SmallVector<std::pair<unsigned, int64_t>> Objects;
};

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
