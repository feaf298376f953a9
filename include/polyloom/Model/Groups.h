// Groups are the runs of cells by whose size one loop steps, and of which an
// innermost loop visits one. The size is mostly a small power of two, for which
// the inner loop is a few vectors and no loop at all. New code has a copy for
// each.

#ifndef POLYLOOM_MODEL_GROUPS_H
#define POLYLOOM_MODEL_GROUPS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

constexpr int64_t GroupSizes[] = {16, 32, 64, 128}, TypicalGroup = 32;

struct Groups {
  /// The invariants for their number and their size, and the size's parameter.
  unsigned Count, Size;
  std::string Parameter;
  /// The source's loops that visit one.
  llvm::SmallVector<unsigned, 2> Loops;
};

/// The groups of \p S, if it has any and is small enough for the copies.
std::optional<Groups> groupsOf(const Scop &S);

} // namespace polyloom

#endif
