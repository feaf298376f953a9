// Loops on the host over the cells of a set, and over the positions of an axis.

#ifndef POLYLOOM_EMIT_GPU_RUNS_H
#define POLYLOOM_EMIT_GPU_RUNS_H

#include "polyloom/Emit/Values.h"

#include "polyloom/Plan/ScheduleTree.h"

namespace polyloom {

/// Writes \p Each for each run of points of \p Set that are adjacent in the
/// last dimension, in lexicographic order.
void forRuns(
    Values &V, const isl::set &Set,
    llvm::function_ref<void(const Iterators &First, llvm::Value *Count)> Each);

/// The instances of \p Leaf in the current positions of the loops \p Around.
isl::set instancesWithin(const Scop &S, const ScheduleNode &Leaf,
                         llvm::ArrayRef<const Axis *> Around);

/// Ranges that cover \p Positions, a set of one dimension.
llvm::SmallVector<Range, 2> rangesOf(const Scop &S, const isl::set &Positions);
/// Ranges that cover the positions along \p A of the statements below \p N, in
/// the current positions of the loops \p Around.
llvm::SmallVector<Range, 2> rangesOf(const Scop &S, const ScheduleNode &N,
                                     const Axis &A,
                                     llvm::ArrayRef<const Axis *> Around);

} // namespace polyloom

#endif
