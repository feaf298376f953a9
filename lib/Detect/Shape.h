// Recovers the dimensions of an array from the byte offsets of its accesses.

#ifndef POLYLOOM_DETECT_SHAPE_H
#define POLYLOOM_DETECT_SHAPE_H

#include "Symbols.h"

namespace polyloom {

/// Each offset is Common plus the sum of its subscripts times the strides.
/// Nothing here says that rows do not run into each other: the guard checks.
struct Shape {
  Polynomial Common;
  /// In bytes, outermost first; the last is the constant size of a cell.
  llvm::SmallVector<Polynomial, 3> Strides;
  std::vector<llvm::SmallVector<Polynomial, 3>> Subscripts;
};

/// Each of \p Offsets must be linear in its variant atoms. A cell divides
/// \p Size. Large constant strides become dimensions if \p ConstantRows. With
/// \p FinerRows, a step over several rows that are all used is no row itself.
Shape findShape(llvm::ArrayRef<Polynomial> Offsets, int64_t Size,
                bool ConstantRows, bool FinerRows = false);

/// \p A / \p B, if that is a polynomial.
std::optional<Polynomial> divideExactly(const Polynomial &A,
                                        const Polynomial &B);

} // namespace polyloom

#endif
