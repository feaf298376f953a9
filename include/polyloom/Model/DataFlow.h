// The data flow of an array says which write gives each read its value, and
// which values enter and leave. It is exact but for may-writes, and is worked
// out on demand, for one effect at a time.
//
// With a Depth, each iteration of so many outer loops is taken for a program of
// its own. That is also much cheaper than the flow through the whole Scop.

#ifndef POLYLOOM_MODEL_DATAFLOW_H
#define POLYLOOM_MODEL_DATAFLOW_H

#include "polyloom/Model/Effects.h"

namespace polyloom {

/// A statement whose value a read may find.
struct Source {
  unsigned Stmt;
  /// From its instances to those of the reader. Not empty.
  isl::map Pairs;
};

/// The sources of \p Read, which its statement need not really make. If there
/// is a \p Wanted, only the statements that it accepts.
llvm::SmallVector<Source, 2>
sourcesOf(const Scop &S, const Effect &Read, unsigned Depth,
          llvm::function_ref<bool(unsigned)> Wanted = nullptr);

/// The cells in which \p Read may find what they held at the start.
isl::set exposedCells(const Scop &S, const Effect &Read, unsigned Depth = 0);

/// The instances of \p Write whose value may still be there at the end.
isl::set lastingWrites(const Scop &S, const Effect &Write, unsigned Depth = 0);

/// The instances of \p Write whose value may be read, in the Scop or after it.
isl::set liveWrites(const Scop &S, const Effect &Write);

} // namespace polyloom

#endif
