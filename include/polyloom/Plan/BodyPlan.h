// A BodyPlan is the operations of one innermost body under a plan: how the
// lanes of each access move, which are masked, how often each operation is
// repeated, what stays in registers, and what one iteration hands to the next.
//
// The search counts a body's features from it, and the emitter writes the body
// from it. The old loops get one too, with the lanes that LLVM will give them.

#ifndef POLYLOOM_PLAN_BODYPLAN_H
#define POLYLOOM_PLAN_BODYPLAN_H

#include "polyloom/Plan/StatementBody.h"

namespace polyloom {

/// Has \p Step, from one position of a register tile to the next, keep the
/// position \p Inner of a loop inside that tile, which all lanes share.
void keepPosition(Direction &Step, const Position &Inner);

struct BodyPlan {
  /// A statement, and where it stands in the body.
  struct Member {
    const StatementBody *Of;
    /// From lane to lane of a vector, and along each axis of the register tile.
    Direction Across;
    llvm::ArrayRef<Direction> InTile;
    /// The iterator of the loop around the body, if there is such a loop.
    std::optional<unsigned> Inner;
    /// Equal for members whose iterators have the same values.
    size_t Site = 0;
    /// Whether its cell stays in a register during that loop.
    bool Promoted = false;
    /// Whether some lanes may lie outside its domain.
    bool Ragged = false;
    LaneOrder Turns = LaneOrder::Together;
  };

  struct Transfer {
    enum Kind {
      /// One scalar serves all lanes.
      Broadcast,
      /// The lanes are adjacent, up or down.
      Contiguous,
      /// The lanes lie a few elements apart, and are loaded together.
      Interleaved,
      /// The lanes lie in different rows. Each moves a run of its row at a
      /// time, and shuffles turn the runs into one vector for each iteration.
      Transposed,
      /// Each lane moves by itself.
      Gathered
    };
    const AccessPattern *Of;
    Kind K = Gathered;
    int64_t Stride = 0;
    bool Masked = false, InRegisters = false;
    /// Whether it is the same throughout the loop.
    bool Invariant = false;
    /// How many a pass through the body makes; none if another access has the
    /// value already.
    double Copies = 0;
    /// If transposed: one of Rows, and the iterations by which it is ahead.
    unsigned Row = 0;
    int64_t Ahead = 0;
  };

  struct Part {
    Member In;
    /// One if the lanes run one by one. Its guard may still be a vector.
    unsigned Lanes;
    /// One for each access of the statement.
    llvm::SmallVector<Transfer, 4> Transfers;
    /// How many of each operation a pass makes; none if it moves out of the
    /// loop or another has the value already.
    llvm::SmallVector<double, 8> Operations;
    /// How many positions of the register tile a pass covers, in vectors.
    double Copies;

    const Transfer &readBy(unsigned NodeId) const;
  };

  /// Transposed accesses that differ only in a constant distance along a row.
  struct Row {
    /// Whether the loop moves up the row or down.
    int64_t Sign;
    /// By how much the write is ahead.
    std::optional<int64_t> Write;
  };

  /// A read that waits for what the iteration before has written.
  struct Recurrence {
    unsigned PartId, TransferId;
    bool ThroughMemory;
    /// How many updates of a pass wait for each other.
    double Length;
  };

  /// \p Tile is the register tile around, if any. \p PlaceOf gives the storage
  /// of a temporary.
  BodyPlan(const Scop &S, llvm::ArrayRef<Member> Members,
           const ScheduleNode *Tile, unsigned Lanes,
           llvm::function_ref<const Storage &(unsigned)> PlaceOf);

  llvm::SmallVector<Part, 2> Parts;
  llvm::SmallVector<Row, 2> Rows;
  /// The iterations in a run of a transposed access.
  unsigned RunLength = 1;
  llvm::SmallVector<Recurrence, 2> Recurrences;
  /// The vectors or scalars that stay in registers from pass to pass.
  double LiveRegisters = 0;

private:
  void countCopies(const ScheduleNode *Tile);
  void transposeRows(const Scop &S, const ScheduleNode &Tile);
  void findRecurrences(const ScheduleNode *Tile);
};

} // namespace polyloom

#endif
