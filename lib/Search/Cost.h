// The CostModel counts the features of a schedule, and prices them with the
// weights of the target.
//
// An innermost loop counts the slowest of its arithmetic, its loads, its
// stores, its instructions and its recurrences, and a share of the others. Each
// cache level is charged the footprint of the outermost loop whose single
// iterations fit into it.

#ifndef POLYLOOM_SEARCH_COST_H
#define POLYLOOM_SEARCH_COST_H

#include "StatementInfo.h"

#include "llvm/ADT/Sequence.h"

#include <cmath>

#include "polyloom/Plan/Constraints.h"

namespace polyloom {

/// The sizes and the outlook that an estimate is made for.
struct Scenario {
  double Size;
  /// One source loop may have another length, of up to Count iterations.
  std::optional<unsigned> OddLoop;
  double Count = 0;
  /// Estimate the source as LLVM alone compiles it, with its checks and cases.
  bool AsWritten = false;
  /// Take the worst for new loops and the best for the source: sizes that leave
  /// tiles ragged, and data in the nearest cache that can hold it.
  bool Cautious = false;
  /// Rows lie a multiple of RoundStride apart.
  bool RoundRows = false;
};

class CostModel {
public:
  CostModel(const Scop &S, const Machine &M, const Constraints &Rules)
      : CostModel(S, M, Rules, SampleSizes(S)) {}
  /// Prices compare between Scops that are given the same \p Samples.
  CostModel(const Scop &S, const Machine &M, const Constraints &Rules,
            const SampleSizes &Samples)
      : S(S), M(M), Rules(Rules), Infos(describeStatements(S, M, Samples)),
        Users(usersOfArrays(S)), Size(typicalSize(S)), OfOldLoops(*this) {}
  /// For new loops at another size, or on a processor with wider vectors.
  CostModel(const CostModel &Own, const Machine &M, double Size)
      : S(Own.S), M(M), Rules(Own.Rules), Infos(Own.Infos), Users(Own.Users),
        Size(Size), OfOldLoops(Own.OfOldLoops) {}
  CostModel(const CostModel &) = delete;

  /// For all executions of \p Root below the nodes \p Above, whose own children
  /// are ignored. Infinite if it needs too much scratch memory.
  Features features(const ScheduleNode &Root, const Scenario &When,
                    llvm::ArrayRef<const ScheduleNode *> Above = {}) const;
  /// Their price, in cycles.
  double estimate(const ScheduleNode &Root, const Scenario &When,
                  llvm::ArrayRef<const ScheduleNode *> Above = {}) const {
    return M.Costs.price(features(Root, When, Above));
  }
  /// What it takes to get through the guard and into the loops of \p Root.
  Features entry(const ScheduleNode &Root, const Scenario &When) const;

  /// Whether parameters may move the ranges of two statements on \p A far
  /// apart. A loop would walk the gap, however long, so such a schedule costs
  /// infinity.
  bool hasGap(const Axis &A) const;

  /// Those of the wavefront \p Loop.
  const Relays &relaysIn(const ScheduleNode &Loop, const Front &Shape) const;

  const Scop &S;
  const Machine &M;
  const Constraints &Rules;
  const std::vector<StatementInfo> Infos;
  const std::vector<llvm::SmallVector<unsigned>> Users;
  /// The size that schedules are compared at.
  const double Size;
  /// The old loops always have the instructions of their function.
  const CostModel &OfOldLoops;
  /// If rewrites have done away with stages, the old loops are still those of
  /// this model and schedule.
  std::pair<const CostModel *, ScheduleTree> WithStages;

private:
  /// By statements, skew and rows.
  mutable std::map<std::vector<int64_t>, Relays> KnownRelays;
};

} // namespace polyloom

#endif
