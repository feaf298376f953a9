// Operands are the parts of a statement that a contraction packs; the rest is
// its kernel. Also here: which operations can run in vector lanes.

#ifndef POLYLOOM_MODEL_OPERANDS_H
#define POLYLOOM_MODEL_OPERANDS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Lanes up to so many elements apart are loaded together and shuffled.
constexpr int64_t MaxInterleaving = 4;

/// Whether \p N has a vector form that gives the same bits in each lane, and
/// is harmless in lanes that hold garbage.
bool hasVectorForm(const Node &N);

/// Whether node \p Root of \p S and all that it needs can run in vectors; and
/// whether the whole statement can. If not, its lanes run one by one.
bool runsInVectors(const Statement &S, unsigned Root);
bool runsInVectors(const Statement &S);

/// Whether \p N is a square root that sets errno.
bool isCheckedRoot(const Node &N);
/// Whether \p N is a math function that a vector statement calls for each lane.
bool isCalledByLane(const Node &N);
/// Whether \p N is a division, a root, or a call of the library.
bool isSlow(const Node &N);

struct Operands {
  /// The largest expressions that do not depend on the column, and those that
  /// do not depend on the row. They are computed while packing.
  llvm::SmallVector<unsigned, 2> Rows, Columns;
  /// The reads of the cell that is updated.
  llvm::SmallVector<unsigned, 1> Old;
  /// How many operations are left for the kernel.
  unsigned Operations = 0;
  /// The bits in the widest value of the kernel.
  unsigned Bits = 8;
};

/// Nothing unless all that varies with both \p Row and \p Column is the cell
/// that \p S updates, and arithmetic with a vector form.
std::optional<Operands> operandsOf(const Statement &S, unsigned Row,
                                   unsigned Column, unsigned Depth);

} // namespace polyloom

#endif
