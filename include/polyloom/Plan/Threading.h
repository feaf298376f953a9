// A Threading says how a team of threads runs a schedule.
//
// All threads walk the tree. At a node that is shared, the instances below are
// cut into boxes along a few axes, and whoever gets a box runs the node's own
// subtree on just those instances. All else is left to the first thread.

#ifndef POLYLOOM_PLAN_THREADING_H
#define POLYLOOM_PLAN_THREADING_H

#include "polyloom/Plan/Precondition.h"
#include "polyloom/Plan/Storage.h"

namespace polyloom {

struct Sharing {
  enum Kind {
    /// No dependence joins two boxes.
    Boxes,
    /// No dependence runs backwards on either of two axes. The boxes of one
    /// antidiagonal run together.
    Wavefront,
    /// No dependence runs backwards on the axes t, u and v, and u + v is a
    /// multiple of t plus a constant for each statement. For some steps of t,
    /// each thread runs a strip that narrows, and then a gap between two.
    Trapezoids,
    /// The node is a contraction, whose threads share the packed columns.
    Product
  };
  Kind K;
  /// Boxes begin at multiples of the steps.
  llvm::SmallVector<Axis, 3> Axes;
  /// Whether boxes of one size hold about the same work. For a wavefront that
  /// is said of single steps on one antidiagonal, which then are its boxes.
  bool Even = true;
  /// Statements that fold all boxes into one cell. Each box has a result of its
  /// own, and these are folded in the order of the boxes.
  llvm::SmallVector<unsigned, 1> Reductions;

  /// For trapezoids: u + v - Factor * t lies between Low and High.
  struct Slope {
    int64_t Factor, Low, High;
  };
  std::optional<Slope> slope() const;
};

/// A reduction is cut into at most so many boxes, whatever the thread count.
constexpr int64_t ReductionBoxes = 256;

/// Narrower strips of trapezoids differ too much in width.
constexpr int64_t LeastStrip = 8;

struct Threading {
  /// None of these nodes is below another, or below a register tile.
  std::map<const ScheduleNode *, Sharing> Shared;
  /// The instances that each thread should have between two barriers. Without
  /// extents, the team takes all the threads that there are.
  SizeTest PerThread;
  /// Fewer threads would not make up for a slower schedule.
  int64_t LeastThreads = 2;
  /// The rows that trapezoids are cut from. If this has extents, the plan needs
  /// LeastStrip of them for each thread.
  SizeTest Rows;

  const Sharing *sharingOf(const ScheduleNode &N) const;
  /// Whether \p N or a node below it is shared.
  bool reaches(const ScheduleNode &N) const;
  /// Whether a temporary is reused inside a shared node, so that each thread
  /// needs its own.
  bool isPrivate(const Storage &Place) const;
};

/// The isl parameters for the ends of the current box on one axis.
std::string boxFirstName(unsigned Index);
std::string boxLastName(unsigned Index);

/// The points of \p Set, instances of \p Stmt, in the current box.
isl::set inBox(const isl::set &Set, unsigned Stmt, const Sharing &How);

} // namespace polyloom

#endif
