// Constraints are what users demand of a nest's plans, through options or in
// files. The search chooses the cheapest plans among those that meet them.

#ifndef POLYLOOM_PLAN_CONSTRAINTS_H
#define POLYLOOM_PLAN_CONSTRAINTS_H

#include "polyloom/Plan/Plan.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

struct Constraints {
  explicit Constraints(const Options &Opts);

  /// The names of the rewrites that may apply, and whether the search may do
  /// without those that have a cost.
  std::vector<std::string> Rewrites;
  bool MayDeclineRewrites;
  /// Whether the old loops compete. If not, some plan replaces them.
  bool MayKeepOldLoops;
  /// Whether plans must serve all sizes and data, and so get no preconditions.
  bool AllSizes;
  /// Whether the program may time the plans and the old loops.
  bool MayTime;
  /// Whether a GPU may join them, and so be timed even if there are no plans.
  bool MayOffload;
  /// Whether there may be threads, and whether any legal use of them is to be
  /// preferred to none.
  bool AllowsThreads, RequiresThreads;
  /// The family of schedules that is preferred.
  Candidate Family;
  bool AllowsReordering, AllowsTiles, AllowsRegisterTiles, AllowsShortLoops;
  /// If not empty, tiles of these sizes are preferred; the last one repeats.
  std::vector<uint64_t> TileSizes;
  /// The most bytes for temporaries.
  uint64_t MaxScratch;
  /// For testing the tests: half of the dependences are ignored.
  bool IgnoresDependences;

  /// If set, just these plans for the CPU are chosen. The search completes the
  /// open parts of their schedules, places the temporaries that have no
  /// storage, and gives the outermost parallel loops to a team that shares
  /// none.
  std::optional<std::vector<Plan>> Plans;
  /// Whether a product inside a tile of Plans is open too.
  bool RefinesTiles = false;
  /// If set, the text that the plan for a GPU must have; empty for none.
  std::optional<std::string> Mapping;

  int64_t tileSize(size_t Index) const {
    return int64_t(TileSizes[std::min(Index, TileSizes.size() - 1)]);
  }
};

} // namespace polyloom

#endif
