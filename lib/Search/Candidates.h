// Candidates are the whole schedules that compete for one processor and size:
// the source's, the search's, and those of isl's scheduler.

#ifndef POLYLOOM_SEARCH_CANDIDATES_H
#define POLYLOOM_SEARCH_CANDIDATES_H

#include "Compliance.h"
#include "Cost.h"
#include "DependenceGraph.h"
#include "polyloom/Search/Trace.h"

namespace polyloom {

class Candidates {
public:
  /// This must run in a phase; the other members open their own. \p Suffix
  /// follows the names of its candidates in a trace.
  Candidates(const CostModel &Own, llvm::ArrayRef<Dependence> Deps,
             IslContext &Isl, llvm::function_ref<void(const Failure &)> Dropped,
             llvm::StringRef Suffix);

  /// The legal plan with the best gain at the size of \p Cost, for all sizes.
  /// \p Known is a legal schedule that competes too. If none meets the pragmas,
  /// it is one that does not, with no gain.
  Plan cheapest(const CostModel &Cost, Trace *Log,
                const ScheduleTree &Known = nullptr);

  /// With those of its entry.
  static Features features(const CostModel &Cost, const ScheduleNode &Root);
  void note(const CostModel &Cost, Trace *Log, llvm::StringRef Name,
            const ScheduleTree &Root) const;
  std::string violationOf(const Plan &P, llvm::ArrayRef<Dependence> Of);

  DependenceGraph Graph;
  const Compliance Demands;
  const ScheduleTree Source;

private:
  double gainAt(const CostModel &Cost, const ScheduleNode &Root) const;
  void attempt(const CostModel &Cost, Trace *Log, Candidate Family, bool Insist,
               Plan &Best);

  const Scop &S;
  llvm::ArrayRef<Dependence> Deps;
  IslContext &Isl;
  llvm::function_ref<void(const Failure &)> Dropped;
  llvm::StringRef Suffix;
};

} // namespace polyloom

#endif
