// The ways in which a team can share one node of a schedule.

#ifndef POLYLOOM_SEARCH_NODESHARING_H
#define POLYLOOM_SEARCH_NODESHARING_H

#include "Threads.h"

namespace polyloom {

using NodePath = llvm::SmallVector<const ScheduleNode *, 8>;

/// One way to run a subtree.
struct TeamPlan {
  struct Part {
    const ScheduleNode *Node;
    Sharing How;
    /// Its serial time and its barriers, over all executions.
    double Cycles, Barriers;
    unsigned Leader;
    NodePath Above;
  };
  double Cycles;
  std::vector<Part> Parts;
};

/// The best way to share \p N, inside which the dependences \p Open are left.
/// It has no parts if the first thread alone is as good.
TeamPlan shareNode(const CostModel &Cost, const ScheduleNode &Root,
                   const ScheduleNode &N, const NodePath &Above,
                   llvm::ArrayRef<Dependence> Open, bool OnlyBoxes);

} // namespace polyloom

#endif
