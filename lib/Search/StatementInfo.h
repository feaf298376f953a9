// The facts about each statement that the search and the cost model need,
// taken out of isl once.

#ifndef POLYLOOM_SEARCH_STATEMENTINFO_H
#define POLYLOOM_SEARCH_STATEMENTINFO_H

#include "polyloom/Plan/ScheduleTree.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// How one access moves through its array.
struct AccessPattern {
  unsigned ArrayId;
  /// The factor of each iterator in each subscript, and the constant parts.
  llvm::SmallVector<llvm::SmallVector<int64_t, 4>, 3> Factors;
  llvm::SmallVector<int64_t, 3> Offsets;
  /// The iterators that it depends on, and those that move it element by
  /// element, as bits.
  unsigned Moves = 0, Adjacent = 0;
  /// Those that skip only a few elements, as over the fields of a struct.
  unsigned Interleaved = 0;
  double Bytes = 0, CellBytes = 0;
  bool Writes = false;
  /// Whether the source computes the subscripts by cases.
  bool Piecewise = false;
  /// Whether it divides its last iterator to find the cell.
  bool Divides = false;
  /// The cycles from this read to the statement's result.
  double Latency = 0;
  /// For a read, as in StatementInfo::Work.
  unsigned Number = 0;
};

struct StatementInfo {
  /// One arithmetic operation.
  struct Work {
    unsigned Moves;
    /// Of throughput, for a scalar or a vector alike.
    double Cycles;
    /// Equal for operations that compute the same, also in other statements.
    unsigned Number;
  };
  llvm::SmallVector<AccessPattern, 4> Accesses;
  llvm::SmallVector<Work, 4> Arithmetic;
  /// The widest value.
  unsigned Bits = 8;
  /// Whether LLVM's loop vectorizer can take it, and whether ours can.
  bool LoopVectorizable = true, TileVectorizable = true;
  bool Reorderable = false, Guarded = false;
  /// A cautious guess at how often the guard holds.
  double Frequency = 1;
  /// Whether the source tests some data to pass over its innermost loop.
  bool Skips = false;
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

  /// How many values \p Dim takes at a problem size, in the middle of the
  /// domain.
  double count(unsigned Dim, double Size) const {
    return std::max(1.0, Counts[Dim].first * Size + Counts[Dim].second);
  }
  llvm::SmallVector<std::pair<double, double>, 4> Counts;
  /// For each iterator, the parameters that its values move with, unless one
  /// of its ends is a constant.
  llvm::SmallVector<std::set<std::string>, 4> Offsets;
};

std::vector<StatementInfo> describeStatements(const Scop &S, const Machine &M);

/// The problem size that schedules are compared at.
double typicalSize(const Scop &S);

} // namespace polyloom

#endif
