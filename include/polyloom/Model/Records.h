// A running minimum or maximum, with its position or whatever else is kept
// beside it, changes in few iterations of its loop.

#ifndef POLYLOOM_MODEL_RECORDS_H
#define POLYLOOM_MODEL_RECORDS_H

#include "polyloom/Model/Scop.h"

#include "llvm/IR/InstrTypes.h"

namespace polyloom {

/// Whether \p Stmt writes the same cell throughout its innermost loop.
bool writesOneCell(const Statement &Stmt);

/// A node, and the value for which it lets a statement change its cell.
struct ChangeTest {
  unsigned NodeId;
  bool Wanted;
};
/// The guard of \p Stmt, or the condition on which it keeps the old value.
std::optional<ChangeTest> changeTestOf(const Statement &Stmt);

/// A statement that keeps the least or the greatest of some terms.
struct Extremum {
  unsigned Term;
  /// How a term compares with the cell if it replaces it. There is none if an
  /// intrinsic chooses, to which the order of the terms makes no difference.
  std::optional<llvm::CmpInst::Predicate> Wins;
  /// Whether that comparison is the statement's guard.
  bool IsGuarded = false;
};
/// Nothing if \p Stmt is a Reduction, or if a NaN could replace the cell.
std::optional<Extremum> extremumOf(const Statement &Stmt);
/// Whether it is either, and reads nothing else of its cell's array.
bool isFold(const Statement &Stmt);

/// Whether \p Body, statements of one innermost loop, only chooses values to
/// keep, and vectors can tell without harm if some iterations would change any.
bool keepsRecords(const Scop &S, llvm::ArrayRef<unsigned> Body);

} // namespace polyloom

#endif
