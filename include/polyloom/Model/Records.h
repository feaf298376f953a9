// A running minimum or maximum, with its position or whatever else is kept
// beside it, changes in few iterations of its loop.

#ifndef POLYLOOM_MODEL_RECORDS_H
#define POLYLOOM_MODEL_RECORDS_H

#include "polyloom/Model/Scop.h"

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

/// Whether \p Body, statements of one innermost loop, only chooses values to
/// keep, and vectors can tell without harm if some iterations would change any.
bool keepsRecords(const Scop &S, llvm::ArrayRef<unsigned> Body);

} // namespace polyloom

#endif
