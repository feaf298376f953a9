// A Kernel is a part of a schedule that runs on a GPU, with its grid.

#ifndef POLYLOOM_PLAN_GPUMAPPING_H
#define POLYLOOM_PLAN_GPUMAPPING_H

#include "polyloom/Plan/Sweeps.h"

namespace polyloom {

/// The time model, with the figures of a modest card. A kernel takes
/// LaunchSeconds and the time of its statements; a run of a nest takes
/// RunSeconds, its kernels and its transfers.
constexpr double LaunchSeconds = 5e-6, RunSeconds = 1e-4, BytesPerSecond = 6e9;

struct StatementTime {
  /// For one instance in one thread.
  double Seconds;
  /// More threads than these make it no faster.
  double Threads;
  /// The iterators that are spread over threads, as bits.
  unsigned Spread;
};

/// A serial loop that a block runs in slices. Before each, its threads together
/// copy what they will read into shared memory.
struct Staging {
  struct Tile {
    unsigned ArrayId;
    llvm::Type *Ty;
    /// What the block reads in a slice, and the box around that.
    isl::set Cells;
    isl::multi_aff Corner;
    llvm::SmallVector<int64_t, 3> Sizes;
    /// The layout of the box, in cells.
    llvm::SmallVector<int64_t, 3> Strides;
    int64_t Room = 1;
    /// Each statement that uses it, with the index of its read.
    llvm::SmallVector<std::pair<unsigned, unsigned>, 2> Reads;
  };
  const ScheduleNode *Loop;
  Axis Slices;
  /// The positions that the block has instances at.
  std::optional<Range> Steps;
  std::vector<Tile> Tiles;
};

struct Kernel {
  /// Its part of the schedule, and what each thread runs of that. If Body is a
  /// contraction, each block runs that together.
  ScheduleTree Root;
  const ScheduleNode *Body;
  /// The loops around Body, outermost first. The first HostLoops run on the
  /// host; the others are parallel, and run in threads.
  llvm::SmallVector<const Axis *, 4> Around;
  size_t HostLoops;
  /// The threads of a block. Neighbours in x are neighbours in the last loop,
  /// or in a contraction's columns.
  unsigned Width = 1, Height = 1;
  /// For each of its statements.
  std::map<unsigned, StatementTime> Times;
  std::optional<Staging> Staged;
  /// Statements whose cell all threads share: reductions and extrema.
  llvm::SmallVector<unsigned, 2> Folds;
  /// If set, it stands for all of Body, which is then Root.
  std::optional<Sweeps> Fused;
  /// Whether it is serial and comes last, so that the host runs it instead.
  bool OnHost = false;

  llvm::ArrayRef<const Axis *> host() const {
    return llvm::ArrayRef(Around).take_front(HostLoops);
  }
  llvm::ArrayRef<const Axis *> band() const {
    return llvm::ArrayRef(Around).drop_front(HostLoops);
  }
  bool isContraction() const { return Body->K == ScheduleNode::Contraction; }
  /// Whether all threads of a block keep in step, with instances or without.
  bool worksInBlocks() const { return isContraction() || Staged || Fused; }
  /// What Body runs one after another.
  llvm::SmallVector<const ScheduleNode *> parts() const {
    if (Body->K != ScheduleNode::Sequence)
      return {Body};
    return llvm::to_vector_of<const ScheduleNode *>(
        llvm::map_range(Body->Children, std::mem_fn(&ScheduleTree::get)));
  }
  /// With Staged, the levels for the origins of the block and of the slice.
  unsigned blockLevel() const { return Around.size(); }
  unsigned sliceLevel() const { return Around.size() + 1; }
};

/// The shared memory that every device grants a block, and the bytes by
/// which each line of a staged operand is longer, to spread over its banks.
constexpr int64_t SharedBytes = 48 << 10, SharedPadding = 16;

} // namespace polyloom

#endif
