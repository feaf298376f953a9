// A StatementBody lists what one instance of a statement does: its accesses,
// with how each moves through its array, and its arithmetic. It needs no isl.

#ifndef POLYLOOM_PLAN_STATEMENTBODY_H
#define POLYLOOM_PLAN_STATEMENTBODY_H

#include "polyloom/Plan/Storage.h"
#include "polyloom/Target/Weights.h"

namespace polyloom {

/// How far each iterator of a statement moves in one step.
using Direction = llvm::SmallVector<int64_t, 4>;

/// Sets of iterators are bits.
struct AccessPattern {
  AccessPattern(const Scop &S, const Access &A, unsigned Dims);

  unsigned ArrayId;
  llvm::Type *Ty;
  unsigned Cells;
  double Bytes, CellBytes;
  /// The factor of each iterator in each subscript, the constant parts, and a
  /// text that is the same if all other parts are.
  llvm::SmallVector<Direction, 3> Factors;
  llvm::SmallVector<int64_t, 3> Offsets;
  std::string Symbolic;
  /// The iterators that it depends on; those that move it by no constant; and
  /// those that move it by one element, or by a few, as over fields.
  unsigned Moves, Irregular = 0, Adjacent = 0, Interleaved = 0;
  /// Whether the source finds the cell by cases, or by dividing its last
  /// iterator.
  bool Piecewise = false, Divides = false;
  bool Writes = false;
  /// Whether a subscript is taken from a table.
  bool Listed = false;
  /// The iterators of the conditions that it is made under.
  unsigned Conditions = 0;
  /// Whether the guard needs it, or else the value whenever that is needed.
  enum { InGuard, WithValue, Lazily } When = WithValue;
  /// For a read: its node, and a number as in StatementBody::Operation.
  unsigned NodeId = 0, Number = 0;
  /// The number of what tables add to its address.
  unsigned Entries = 0;

  /// Has it move with \p Iterators, from which the address of \p A is computed.
  void follow(const Access &A, unsigned Iterators);
  /// How many elements it advances along \p Step, if that is a constant. A
  /// temporary lies as \p Place says, with the lanes of \p Tile innermost.
  std::optional<int64_t> stride(llvm::ArrayRef<int64_t> Step,
                                const Storage *Place = nullptr,
                                const ScheduleNode *Tile = nullptr) const;
};

/// What \p N counts as, unless it costs nothing by itself.
std::optional<Feature> featureOf(const Node &N);

struct StatementBody {
  /// Numbers the values of several statements, in their order. Equal numbers
  /// are equal values, but for writes to arrays in memory.
  struct Numbering {
    std::map<std::pair<std::vector<int64_t>, std::string>, unsigned> Values;
    /// How often each temporary has been written.
    std::map<unsigned, int64_t> Writes;
  };

  StatementBody(const Scop &S, const Statement &Stmt, Numbering &Known);

  struct Operation {
    Feature Kind;
    unsigned Moves;
    /// Equal for operations that compute the same, also in other statements.
    unsigned Number;
  };

  /// The write is the last.
  llvm::SmallVector<AccessPattern, 4> Accesses;
  llvm::SmallVector<Operation, 4> Arithmetic;
  size_t Nodes;
  /// The widest value.
  unsigned Bits = 8;
  /// Whether LLVM's loop vectorizer can take it, and whether a register tile's
  /// lanes can.
  bool LoopVectorizable = true, TileVectorizable;
  /// Whether it has a guard, and whether it has any condition at all.
  bool Guarded, Branches;
  std::optional<unsigned> GuardNumber;
  /// The iterators that the guard depends on.
  unsigned GuardMoves = 0;
  /// Whether the guard only asks if a loop that ends on data still runs.
  bool OnlyRuns = false;
  /// Whether it may set errno, and whether it has a lazy node.
  bool SetsErrno = false, IsLazy = false;
  /// Its reads that a condition takes from one of two cells.
  unsigned Picks = 0;
  /// Its calls that run lane by lane.
  unsigned Calls = 0;
};

} // namespace polyloom

#endif
