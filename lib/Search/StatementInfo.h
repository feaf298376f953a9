// A StatementInfo adds to the body of a statement what the search needs to know
// of its domain, taken out of isl once.

#ifndef POLYLOOM_SEARCH_STATEMENTINFO_H
#define POLYLOOM_SEARCH_STATEMENTINFO_H

#include "polyloom/Plan/StatementBody.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The values of the parameters for a small and for a large problem.
struct SampleSizes {
  explicit SampleSizes(const Scop &S);
  isl::set Small, Large;
};

/// The body is that of the statement's interior.
struct StatementInfo : StatementBody {
  StatementInfo(const Scop &S, const Statement &Stmt, const Weights &Costs,
                Numbering &Known);

  /// For each node, the cycles from there to the statement's result.
  std::vector<double> Latency;
  bool Reorderable;
  /// Whether it sums products or absolute differences of narrow integers, for
  /// which vector units have instructions that widen as they add.
  bool SumsNarrowly;
  /// A cautious guess at how often the guard holds.
  double Frequency = 1;
  /// Whether the source tests some data to pass over its innermost loop.
  bool Skips = false;
  /// Whether its last loop visits a group, and so has a fixed length in new
  /// code.
  bool InGroup = false;
  /// A bound on several iterators.
  struct Coupling {
    unsigned Dims;
    /// Whether it ends a loop in the middle of the domain, not only at a
    /// border.
    bool Binds;
  };
  llvm::SmallVector<Coupling, 2> Coupled;
  /// The iterators that move the range of an inner one by several steps, as
  /// bits. Inside that loop they would have next to nothing to visit.
  unsigned TileLoops = 0;

  /// The product of the counts of its iterators.
  double volume(double Size) const;
  /// How many values \p Dim takes at a problem size, in the middle of the
  /// domain.
  double count(unsigned Dim, double Size) const {
    return std::max(1.0, Counts[Dim].first * Size + Counts[Dim].second);
  }
  llvm::SmallVector<std::pair<double, double>, 4> Counts;
  /// The least value of each iterator, or zero if that is no constant.
  llvm::SmallVector<int64_t, 4> Firsts;
  /// For each iterator, the parameters that its values move with, unless one
  /// of its ends is a constant.
  llvm::SmallVector<std::set<std::string>, 4> Offsets;
};

std::vector<StatementInfo> describeStatements(const Scop &S, const Machine &M,
                                              const SampleSizes &Samples);

/// The problem size that schedules are compared at.
double typicalSize(const Scop &S);
/// One at which the data fits the last cache, and one for the nearest.
double cachedSize(const Scop &S);
double smallSize(const Scop &S);

} // namespace polyloom

#endif
