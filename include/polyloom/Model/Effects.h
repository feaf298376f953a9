// An Effect is one way in which the instances of a statement touch an array, or
// errno. Analyses know a statement only by its effects, of which it may have
// any number of each kind. An Effect is valid until the statements change.

#ifndef POLYLOOM_MODEL_EFFECTS_H
#define POLYLOOM_MODEL_EFFECTS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

struct Effect {
  /// Under a condition on data, or at a computed address, an instance may leave
  /// out any of its cells. So a may-write replaces no earlier value, and a
  /// may-read does not show that the memory is there.
  enum Kind { Read, MayRead, Write, MayWrite };
  Kind K;
  /// The statement's index.
  unsigned Stmt;
  /// Null for errno.
  const Access *Cells;

  bool writes() const { return K == Write || K == MayWrite; }
  bool isCertain() const { return K == Read || K == Write; }
  std::optional<unsigned> arrayId() const {
    return Cells ? std::optional(Cells->ArrayId) : std::nullopt;
  }
};

/// In the order of the statements; each reads before it writes.
using Effects = llvm::SmallVector<Effect, 8>;

Effects effectsOf(const Scop &S, unsigned Stmt);
Effects effectsOn(const Scop &S, unsigned ArrayId);
Effects readsOf(const Scop &S, unsigned ArrayId);
Effects writesTo(const Scop &S, unsigned ArrayId);

/// The instances with the cells that they touch. errno is one cell.
isl::map cellsOf(const Scop &S, const Effect &E);

/// The cells of an array in memory that \p S is sure to touch.
isl::set certainCells(const Scop &S, unsigned ArrayId);

/// The pairs in which an instance touches a cell by \p First that a later one,
/// in the same iteration of the outer \p Depth loops, touches by \p Second.
isl::map conflictsOf(const Scop &S, const Effect &First, const Effect &Second,
                     unsigned Depth = 0);

} // namespace polyloom

#endif
