// Compliance tells whether a schedule meets the demands of the source's
// pragmas.

#ifndef POLYLOOM_SEARCH_COMPLIANCE_H
#define POLYLOOM_SEARCH_COMPLIANCE_H

#include "DependenceGraph.h"
#include "polyloom/Plan/Constraints.h"

namespace polyloom {

class Compliance {
public:
  /// A schedule that the user gives or keeps overrules the pragmas.
  Compliance(const Scop &S, DependenceGraph &Deps, const Constraints &Rules);

  /// What some pragma demands and \p Tree does not do, or nothing.
  std::string unmetBy(const ScheduleNode &Tree,
                      llvm::ArrayRef<const ScheduleNode *> Above = {}) const;
  /// The pragmas of a loop that \p A stands for, if any has demands.
  Pragmas along(const Axis &A) const;

private:
  using Path = llvm::SmallVector<const ScheduleNode *, 8>;

  std::string unmetBelow(const ScheduleNode &N, Path &Around) const;
  std::string unmetAt(const ScheduleNode &Leaf, unsigned Dim,
                      const Path &Around) const;
  bool mixesCycles(const ScheduleNode &Loop, unsigned Id) const;

  const Scop &S;
  bool HasDemands;
  /// For each loop that is to be distributed, its statements on a cycle.
  std::map<unsigned, llvm::SmallVector<unsigned>> Cycles;
};

} // namespace polyloom

#endif
