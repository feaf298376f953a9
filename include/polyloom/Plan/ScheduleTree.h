// A ScheduleTree is the order in which the statement instances of a Scop run.

#ifndef POLYLOOM_PLAN_SCHEDULETREE_H
#define POLYLOOM_PLAN_SCHEDULETREE_H

#include "polyloom/Model/Relays.h"

#include <map>
#include <set>

namespace polyloom {

/// These limits on schedules from files keep loop bounds within 64 bits.
constexpr int64_t MaxFactor = 1024, MaxStep = 65536, MaxPositionShift = 1 << 30;

/// A linear function of a statement's iterators.
struct Position {
  llvm::SmallVector<int64_t, 4> Factors;
  int64_t Shift = 0;
  /// The iterator that advances, with factor 1, when the position does. None
  /// if the loops further out already fix the position.
  std::optional<unsigned> Dim;

  static Position iterator(unsigned Dim, unsigned Dims);
  isl::aff on(const isl::space &Space) const;
  /// Whether it is only Dim, perhaps shifted.
  bool isPlain() const;
  bool isSameAs(const Position &Other) const {
    return Factors == Other.Factors && Shift == Other.Shift;
  }
};

/// One dimension of a schedule, for each statement below it.
struct Axis {
  std::map<unsigned, Position> At;
  /// The loop visits runs of this many positions, aligned at zero.
  int64_t Step = 1;
};

/// How a leaf directly in a register tile takes the positions of a step.
enum class LaneOrder {
  Together,
  /// One after another. Adjacent leaves of this kind all run at one position
  /// before any goes on to the next.
  InTurn,
  /// The same, but only if vectors find that some position changes a cell.
  Tested
};

struct ScheduleNode;
using ScheduleTree = std::shared_ptr<const ScheduleNode>;

struct ScheduleNode {
  enum Kind {
    /// Runs statement Stmt.
    Leaf,
    /// Runs its children one after another.
    Sequence,
    /// Runs its child for each step of Axes[0]. An innermost one with Lanes
    /// runs so many at once, and reads all before it writes; see Windows.h.
    Loop,
    /// A register tile: runs its child for each step of one or two Axes, and
    /// each leaf below for all positions in the step at once. If Lanes is
    /// above 1, the last axis is held in vectors of that many lanes.
    RegisterTile,
    /// Runs the three remaining loops of Stmt, which updates a cell that does
    /// not depend on the last one, on packed operands.
    Contraction
  };
  /// The iterators and block sizes of a contraction.
  struct Product {
    unsigned Row, Column, Depth;
    int64_t TileRows, TileColumns, BlockRows, BlockColumns, BlockDepth;
  };

  Kind K = Leaf;
  std::vector<ScheduleTree> Children;
  llvm::SmallVector<Axis, 2> Axes;
  unsigned Lanes = 1;
  /// Whether this Sequence of leaves stands for any schedule of them, which the
  /// search is yet to find.
  bool Open = false;
  /// No dependence crosses from one iteration of this Loop to another.
  bool Parallel = false;
  /// Whether this Loop is expected to have dozens of iterations or more.
  bool Long = false;
  /// Statements whose cell stays in a register throughout this Loop.
  llvm::SmallVector<unsigned, 2> Promoted;

  unsigned Stmt = 0;
  /// The part of Stmt's domain that runs here, if not all of it. It may depend
  /// on the origins of the axes above.
  std::optional<isl::set> Instances;
  /// How much that is: what lies within so many steps of a diagonal, and what
  /// lies beyond so many. Zero is no limit.
  int64_t Within = 0, Beyond = 0;
  Product Shape = {};
  LaneOrder Turns = LaneOrder::Together;

  /// Whether there are only loops with unit steps and leaves here and below.
  bool isPlain() const;
  /// Whether the body of this loop or register tile is just leaves.
  bool holdsOnlyLeaves() const;
  bool hasOpenPart() const;
  bool isLeaf() const { return K == Leaf || K == Contraction; }
  /// Whether \p Other is this node or lies below it.
  bool contains(const ScheduleNode *Other) const;
  isl::set instancesIn(const Scop &S) const;

  static ScheduleTree leaf(unsigned Stmt);
  static ScheduleTree open(llvm::ArrayRef<unsigned> Stmts);
  static ScheduleTree sequence(std::vector<ScheduleTree> Children);
  static ScheduleTree loop(Axis A, ScheduleTree Body, bool Parallel = false);
};

/// The isl parameter for the first position of the current step of an axis
/// that has \p Level axes above it.
std::string originName(unsigned Level);

/// The points of \p Set, instances of \p Stmt, in the current step of \p A.
isl::set inStep(const isl::set &Set, unsigned Stmt, const Axis &A,
                unsigned Level);

/// \p Set for any origins of the axes that have at least \p Levels above them.
isl::set withoutOrigins(isl::set Set, unsigned Levels);

/// The leaves and contractions below \p Root, in order.
llvm::SmallVector<const ScheduleNode *> leavesOf(const ScheduleNode &Root);

/// The statements of each run of adjacent leaves in \p Tile that take turns.
llvm::SmallVector<llvm::SmallVector<unsigned>, 1>
orderedPartsOf(const ScheduleNode &Tile);

/// The source's loop that \p Loop stands for, if that ends on data.
const SourceLoop *endingLoopOf(const Scop &S, const ScheduleNode &Loop);

/// The width that a pragma asks for the innermost \p Loop, if LLVM's vectorizer
/// may be given it; else zero. It would take one as leave to reorder a sum.
unsigned widthAskedOf(const Scop &S, const ScheduleNode &Loop);

/// The shape of the wavefront that \p Loop walks in \p Tile, if it is one.
std::optional<Front> frontOf(const ScheduleNode &Tile,
                             const ScheduleNode &Loop);

/// The order of the source, for \p Stmts from their loop at \p Depth inwards.
ScheduleTree originalSchedule(const Scop &S, llvm::ArrayRef<unsigned> Stmts,
                              unsigned Depth = 0);
ScheduleTree originalSchedule(const Scop &S);

} // namespace polyloom

#endif
