// Guesses at the run-time values of parameters.

#ifndef POLYLOOM_MODEL_SIZES_H
#define POLYLOOM_MODEL_SIZES_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// What is usual in a nest is judged at this length of all its loops.
constexpr int64_t UsualLength = 256;

/// One value for each parameter: \p Size for the length of a loop, and a small
/// number for an offset or the width of a window.
isl::set sampleParameters(const Scop &S, int64_t Size);

/// The number of values that the iterator \p Dim of \p Stmt takes in all,
/// or a guess if its loop ends on data.
isl::pw_aff tripCount(const Scop &S, unsigned Stmt, unsigned Dim);

/// The middle of a set whose parameters are fixed, found one dimension at a
/// time.
struct Middle {
  isl::set Point;
  /// The values that each dimension takes with those before it in the middle.
  llvm::SmallVector<int64_t, 4> Counts;
};
std::optional<Middle> middleOf(const isl::set &Set);

} // namespace polyloom

#endif
