// A Plan holds every decision about one variant of a nest: the schedule, the
// storage of temporaries, the mapping to threads or to a GPU, and the
// precondition under which it is expected to win. The rewrites are the same for
// all plans of a nest, and are in its Decision.

#ifndef POLYLOOM_PLAN_PLAN_H
#define POLYLOOM_PLAN_PLAN_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/GpuMapping.h"
#include "polyloom/Plan/Threading.h"

namespace polyloom {

struct Plan {
  ScheduleTree Root;
  StorageMap Temporaries;
  std::optional<Threading> Team;
  /// For a GPU, in the order of the schedule. Above them, Root has only
  /// sequences and loops with unit steps.
  std::vector<Kernel> Kernels;

  SizeTest Sizes;
  /// Whether it runs only if the probes of its Scop find the data dense.
  bool NeedsDenseData = false;
  /// If set, the GPU is used only where it beats a CPU that takes this long for
  /// the average instance.
  std::optional<double> CpuSeconds;

  /// The estimated speed-up at typical sizes: over the old loops, or for a GPU
  /// over the best plan for the CPU.
  double Gain = 1;
  /// What was done, in words such as "tiled".
  llvm::SmallVector<llvm::StringRef> Summary;

  bool isOnGpu() const { return !Kernels.empty(); }
  const Threading *team() const { return Team ? &*Team : nullptr; }
  /// The index of the kernel whose root is \p N, if any.
  std::optional<unsigned> kernelAt(const ScheduleNode &N) const;
};

/// The plan for a CPU that runs \p Root with the least storage, at all sizes.
Plan planFor(const Scop &S, const ScheduleTree &Root,
             std::optional<Threading> Team = std::nullopt);

/// What the search has decided for a nest. All its plans are for one Scop.
struct Decision {
  /// The plans for the CPU that are to become variants. The first one whose
  /// precondition holds runs; if there is none, the old loops do.
  std::vector<Plan> Chosen;
  /// The best serial plan, whether or not it is chosen.
  Plan Serial;
  ShortLoops Short;
  /// The names of the rewrites that made the Scop, and its dependences.
  std::vector<std::string> Rewrites;
  std::vector<Dependence> Deps;

  /// The plan that remarks describe: the serial one, unless only threads pay.
  const Plan &lead() const;
  /// Its summary as a list, which ends in "parallel" if there are threads.
  std::string summary() const;
  /// Prints the schedules for people to read.
  void print(const Scop &S, llvm::raw_ostream &OS) const;
};

void printSchedule(const Scop &S, const ScheduleNode &Root,
                   const Threading *Team, llvm::raw_ostream &OS);

} // namespace polyloom

#endif
