// Estimates the cycles that a schedule takes.
//
// Each innermost loop costs the greater of its arithmetic, its loads and
// stores, and the latency of its recurrences. Each cache level is charged the
// footprint of the outermost loop whose single iterations fit into it.

#ifndef POLYLOOM_SEARCH_COST_H
#define POLYLOOM_SEARCH_COST_H

#include "StatementInfo.h"

#include "llvm/ADT/Sequence.h"

#include <cmath>

#include "polyloom/Plan/Constraints.h"

namespace polyloom {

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
};

class CostModel {
public:
  CostModel(const Scop &S, const Machine &M, const Constraints &Rules)
      : S(S), M(M), Rules(Rules), Infos(describeStatements(S, M)) {}

  /// The cycles for all executions of \p Root below the nodes \p Above, whose
  /// own children are ignored. Infinite if it needs too much scratch memory.
  double estimate(const ScheduleNode &Root, const Scenario &When,
                  llvm::ArrayRef<const ScheduleNode *> Above = {}) const;

  /// Whether parameters may move the ranges of two statements on \p A far
  /// apart. A loop would walk the gap, however long, so such a schedule costs
  /// infinity.
  bool hasGap(const Axis &A) const;

  const Scop &S;
  const Machine &M;
  const Constraints &Rules;
  const std::vector<StatementInfo> Infos;
};

} // namespace polyloom

#endif
