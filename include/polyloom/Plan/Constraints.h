// Constraints are what users demand of a nest's plans. The search chooses the
// cheapest plan among those that meet them.

#ifndef POLYLOOM_PLAN_CONSTRAINTS_H
#define POLYLOOM_PLAN_CONSTRAINTS_H

#include "polyloom/Plan/Plan.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

struct Constraints {
  explicit Constraints(const Options &Opts);

  /// Whether the old loops compete. If not, some plan replaces them.
  bool MayKeepOldLoops;
  /// Whether plans must serve all sizes and data, and so get no preconditions.
  bool AllSizes;
  /// Whether there may be threads, and whether any legal use of them is to be
  /// preferred to none.
  bool AllowsThreads, RequiresThreads;
  /// The family of schedules that is preferred.
  Candidate Family;
  bool AllowsTiles, AllowsRegisterTiles;
  /// If not empty, tiles of these sizes are preferred; the last one repeats.
  std::vector<uint64_t> TileSizes;
  /// The most bytes for temporaries.
  uint64_t MaxScratch;

  int64_t tileSize(size_t Index) const {
    return int64_t(TileSizes[std::min(Index, TileSizes.size() - 1)]);
  }
};

} // namespace polyloom

#endif
