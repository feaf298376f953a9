// A SizeTest is the precondition on a nest's sizes under which a plan is
// expected to win. One without extents always holds.

#ifndef POLYLOOM_PLAN_PRECONDITION_H
#define POLYLOOM_PLAN_PRECONDITION_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

struct SizeTest {
  struct Extent {
    Extent(const Scop &S, unsigned Stmt, unsigned Dims, int64_t Most = 0);

    /// The sum of the numbers of values that the iterators Dims, as bits, of
    /// Stmt take; but no more than Most, unless that is zero.
    isl::pw_aff Count;
    unsigned Stmt, Dims;
    int64_t Most;
    int64_t Least = 1;
    bool CountsToVolume = true;
  };
  llvm::SmallVector<Extent, 4> Extents;
  /// The least product of the counts, and the greatest unless that is zero.
  int64_t LeastVolume = 0, MostVolume = 0;
};

/// Names the bytes of a step in one subscript of an array.
struct StrideOf {
  unsigned ArrayId, Subscript;

  const Polynomial &in(const Scop &S) const {
    return S.Arrays[ArrayId].Strides[Subscript];
  }
};

/// What it takes to time the variants of a nest against each other.
struct Trials {
  /// The loops whose lengths make up a class of sizes, and the least volume
  /// that is worth a look at the clock.
  SizeTest Sizes;
  /// The estimate for the old loops, for each unit of that volume.
  double OldCycles;
  static constexpr size_t MaxPlans = 11;
};

/// Where the innermost loops of the source are this short, LLVM's checks and
/// remainders around them take longer than they do.
struct ShortLoops {
  /// The most iterations of each loop that has no fixed number.
  llvm::SmallVector<isl::pw_aff, 2> Counts;
  /// A power of two that all must stay below.
  static constexpr unsigned Below = 8;
};

} // namespace polyloom

#endif
