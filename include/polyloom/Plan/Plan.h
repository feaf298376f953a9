// A Plan holds every decision about one variant of a nest: the schedule, the
// storage of temporaries, the mapping to threads or to a GPU, and the
// precondition under which it is expected to win. The rewrites are the same for
// all plans of a nest, and are in its Decision.

#ifndef POLYLOOM_PLAN_PLAN_H
#define POLYLOOM_PLAN_PLAN_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/GpuMapping.h"
#include "polyloom/Plan/Threading.h"
#include "polyloom/Target/InstructionSet.h"

namespace polyloom {

struct Plan {
  ScheduleTree Root;
  StorageMap Temporaries;
  std::optional<Threading> Team;
  /// For a GPU, in the order of the schedule. Above them, Root has only
  /// sequences and loops with unit steps.
  std::vector<Kernel> Kernels;

  InstructionSet Needs = InstructionSet::Own;
  SizeTest Sizes;
  /// It is expected to win only if none of these is a multiple of RoundStride.
  llvm::SmallVector<StrideOf, 2> OddStrides;
  /// Whether it is expected to win at no size, and runs only if it is timed.
  bool OnTrial = false;
  /// Whether it runs only if the probes of its Scop find the data dense.
  bool NeedsDenseData = false;
  /// If set, the GPU is used only where it beats a CPU that takes this long for
  /// the average instance.
  std::optional<double> CpuSeconds;

  /// The estimated speed-up at the sizes that it is for: over the old loops, or
  /// for a GPU over the best plan for the CPU.
  double Gain = 1;
  /// What was done, in words such as "tiled".
  llvm::SmallVector<llvm::StringRef> Summary;

  bool isOnGpu() const { return !Kernels.empty(); }
  /// Its summary, team and instruction set, as a list.
  std::string description() const;
  const Threading *team() const { return Team ? &*Team : nullptr; }
  /// The index of the kernel whose root is \p N, if any.
  std::optional<unsigned> kernelAt(const ScheduleNode &N) const;
};

/// The plan for a CPU that runs \p Root with the least storage, at all sizes.
Plan planFor(const Scop &S, const ScheduleTree &Root,
             std::optional<Threading> Team = std::nullopt);

/// What the search has decided for a nest. All its plans are for one Scop.
struct Decision {
  /// The plans for the CPU that are to become variants, those with a team
  /// first. The model's choice is the first one whose precondition holds, or
  /// else the old loops.
  std::vector<Plan> Chosen;
  /// If set, the program times them, and may overrule the model.
  std::optional<Trials> Timed;
  /// The first serial plan to be chosen, or else the best that was found.
  Plan Serial;
  ShortLoops Short;
  /// If none is chosen, perhaps why.
  std::string Bottleneck;
  /// The names of the rewrites that made the Scop, and its dependences.
  std::vector<std::string> Rewrites;
  std::vector<Dependence> Deps;

  /// The plan that remarks describe: the serial one, unless only threads pay.
  const Plan &lead() const;
  bool isLead(const Plan &P) const {
    const Plan &First = lead();
    return P.Root == First.Root && P.Needs == First.Needs &&
           P.Team.has_value() == First.Team.has_value();
  }
  /// Whether \p P is for threads that have the instructions of lead().
  bool isLeadTeam(const Plan &P) const {
    return P.Team && P.Needs <= lead().Needs;
  }
  /// Its summary as a list, with words for threads and for wider vectors.
  std::string summary() const;
  /// Prints the schedules for people to read.
  void print(const Scop &S, llvm::raw_ostream &OS) const;
};

void printSchedule(const Scop &S, const ScheduleNode &Root,
                   const Threading *Team, llvm::raw_ostream &OS);

} // namespace polyloom

#endif
