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
    /// Whether it has the instances of the member before it.
    bool Follows = false;
    LaneOrder Turns = LaneOrder::Together;
  };

  struct Transfer {
    enum Kind {
      /// One scalar serves all lanes.
      Broadcast,
      /// The lanes are adjacent, up or down.
      Contiguous,
      /// A wavefront has the lanes in registers, from an earlier step.
      Relayed,
      /// The lanes lie a few elements apart, and are loaded together.
      Interleaved,
      /// The lanes lie in different rows. Each moves a run of its row at a
      /// time, and shuffles turn the runs into one vector for each iteration.
      Transposed,
      /// The same for the fields of a structure, with a vector for each field.
      Field,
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
    /// If transposed: one of Rows, and the iterations by which it is ahead. For
    /// a field: one of Structures, and its last subscript's constant.
    unsigned Row = 0;
    int64_t Ahead = 0;
    /// Where it is relayed from; or for a write that is Replaced, what by.
    Relay Passed = {};
    bool Replaced = false;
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
    /// Whether its guard may differ between the lanes.
    bool Diverges = false;
    /// Whether a jump passes over what no lane is to do.
    bool IsSkipped = true;
    /// The first of the adjacent parts for which one test of the guard will do.
    size_t Segment = 0;

    const Transfer &readBy(unsigned NodeId) const;
  };

  /// Transposed accesses that differ only in a constant distance along a row.
  struct Row {
    /// Whether the loop moves up the row or down.
    int64_t Sign;
    /// By how much the write is ahead.
    std::optional<int64_t> Write;
  };

  /// The fields that one segment uses, as so many Cells from the First on.
  struct Structure {
    int64_t First, Cells, Length = 1;
    /// The first cells of the runs, each of that Length.
    llvm::SmallVector<int64_t, 4> Loaded, Stored;

    /// The run that moves the field of \p T, unless that moves alone.
    std::optional<int64_t> runWith(const Transfer &T) const;
  };
  static constexpr int64_t MaxStructureCells = 64;

  /// A read that waits for what the iteration before has written.
  struct Recurrence {
    unsigned PartId, TransferId;
    bool ThroughMemory;
    /// How many updates of a pass wait for each other.
    double Length;
  };

  /// \p Tile is the register tile around, if any. \p PlaceOf gives the storage
  /// of a temporary. \p Passed is for the steps of a wavefront.
  BodyPlan(const Scop &S, llvm::ArrayRef<Member> Members,
           const ScheduleNode *Tile, unsigned Lanes,
           llvm::function_ref<const Storage &(unsigned)> PlaceOf,
           const Relays *Passed = nullptr);

  /// How many cells \p A of \p P lies past \p B of \p Q, if they are in one
  /// row.
  static std::optional<int64_t> distanceInRow(const Member &P,
                                              const AccessPattern &A,
                                              const Member &Q,
                                              const AccessPattern &B);

  llvm::SmallVector<Part, 2> Parts;
  llvm::SmallVector<Row, 2> Rows;
  llvm::SmallVector<Structure, 0> Structures;
  /// Whether vectors run a segment as a whole, as they must for a structure.
  bool SharesGuards = false;
  /// The iterations in a run of a transposed access.
  unsigned RunLength = 1;
  llvm::SmallVector<Recurrence, 2> Recurrences;
  /// The vectors or scalars that stay in registers from pass to pass.
  double LiveRegisters = 0;

private:
  void countCopies(const ScheduleNode *Tile);
  void transposeRows(const Scop &S, const ScheduleNode &Tile);
  void findRecurrences(const ScheduleNode *Tile);
  void relay(const Relays &Passed);
  static unsigned runLengthOf(const AccessPattern &A, unsigned Lanes);

  // Segments.cpp
  void findSegments();
  void findStructures(const Scop &S, llvm::MutableArrayRef<Part> Segment);
  void addStructure(llvm::ArrayRef<Transfer *> Members, unsigned Lanes);
};

} // namespace polyloom

#endif
