// In a wavefront each lane is one row, a few cells behind the row above. What a
// lane reads, it or its neighbour has mostly written a step or two before.
// Relays say where, so that the value can pass from register to register.

#ifndef POLYLOOM_MODEL_RELAYS_H
#define POLYLOOM_MODEL_RELAYS_H

#include "polyloom/Model/Scop.h"

#include <map>

namespace polyloom {

/// From one instance to another: so many lanes on, and so many steps later.
struct Relay {
  int64_t Lanes, Steps;
};

struct Relays {
  /// By the index of the statement and that of its node, from the last write.
  std::map<std::pair<unsigned, unsigned>, Relay> Reads;
  /// By the index of the statement, to the write that replaces its own. All
  /// reads in between are relayed.
  std::map<unsigned, Relay> Writes;
};

/// The shape of a wavefront: the iterators of its rows and along them, the
/// cells by which each row trails the last, and the rows.
struct Front {
  unsigned RowDim, ColumnDim;
  int64_t Skew, Rows;
};

/// \p Body is all that runs in the loop, in order. Its statements must have the
/// same instances.
Relays relaysOf(const Scop &S, llvm::ArrayRef<const Statement *> Body,
                const Front &Shape);

} // namespace polyloom

#endif
