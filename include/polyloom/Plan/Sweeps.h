// Sweeps are the statements of a stencil, over several time steps, or those of
// a pipeline, as one kernel runs them.
//
// Each sweep makes a new version of one field. A block of threads covers a
// strip of the places and a margin around it, which its neighbours compute too.
// It walks along the first axis, each sweep some rows behind its inputs. A
// thread keeps its own last values in registers, and shared memory has those
// that other threads read. Only the first and the last version of a field are
// in memory.

#ifndef POLYLOOM_PLAN_SWEEPS_H
#define POLYLOOM_PLAN_SWEEPS_H

#include "polyloom/Plan/ScheduleTree.h"

namespace polyloom {

/// The least and the greatest offset along each axis of the places.
struct Halo {
  llvm::SmallVector<int64_t, 3> Low, High;

  Halo() = default;
  explicit Halo(size_t Rank) : Low(Rank), High(Rank) {}
  int64_t width(size_t Dim) const { return High[Dim] - Low[Dim]; }
  /// Whether it has places of other threads.
  bool crosses() const {
    auto Moves = [](int64_t Offset) { return Offset != 0; };
    return llvm::any_of(llvm::drop_begin(Low), Moves) ||
           llvm::any_of(llvm::drop_begin(High), Moves);
  }
};

struct Sweeps {
  /// The cells of an array that differ only in their place, or a temporary.
  struct Field {
    /// For each place.
    Access Cell;
    /// The subscripts that are places. A temporary has none.
    llvm::SmallVector<unsigned, 3> Dims;
    /// The places that the array has, and those that some step writes.
    std::optional<isl::set> Existing, Written;
  };
  struct Input {
    unsigned From;
    Halo At;
    /// The statement's read. Without one, it is the value of the places that
    /// the statement leaves out.
    std::optional<unsigned> Read;
  };
  struct Sweep {
    unsigned FieldId;
    /// Without a statement, it loads the field.
    std::optional<unsigned> Stmt;
    /// Among the time steps of a launch.
    int64_t Step = 0;
    llvm::SmallVector<Input, 4> Inputs;
    /// How far around the strip it is needed, and the rows that it lags by.
    Halo Needed;
    int64_t Lag = 0;
    /// The rows that it keeps in registers, and in shared memory.
    int64_t OwnRows = 1, SharedRows = 0;
    bool IsStored = false;
  };
  /// The instances of a statement and its iterators, by time and place.
  struct Instances {
    isl::set Where;
    llvm::SmallVector<isl::aff, 4> Iterators;
  };

  /// With a loop over time, launches take turns between the array and a second
  /// copy of it, and their number is even.
  const Axis *Time = nullptr;
  int64_t Steps = 1;
  std::vector<Field> Fields;
  std::map<unsigned, Instances> Statements;
  std::vector<Sweep> InOrder;
  /// The margin of the widest sweep, and the places of a strip.
  Halo Margin;
  llvm::SmallVector<int64_t, 3> Strip;
};

} // namespace polyloom

#endif
