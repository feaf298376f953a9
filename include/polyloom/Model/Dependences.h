// Which statement instances must keep their order.

#ifndef POLYLOOM_MODEL_DEPENDENCES_H
#define POLYLOOM_MODEL_DEPENDENCES_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Pairs of instances that touch the same cell, at least one of them writing.
struct Dependence {
  enum Kind { Flow, Anti, Output };
  Kind K;
  /// The statement that runs first, and the one that runs later.
  unsigned Source, Sink;
  /// The array, or none for the order of errno.
  std::optional<unsigned> ArrayId;
  /// Whether both ends are the cell that one statement updates in place.
  bool Accumulates = false;
  isl::map Pairs;
  /// Whether both ends are updates that may run in either order, though not at
  /// the same time.
  bool Commutes = false;
};

/// Every conflicting pair of instances, not only the nearest ones. The result
/// is exact but for guarded statements and indirect arrays.
std::vector<Dependence> computeDependences(const Scop &S);

/// Whether \p D joins two iterations of the source's loop \p Id, in one of each
/// loop around that.
bool isCarried(const Scop &S, const Dependence &D, unsigned Id);
/// \p D in the source's names and lines, for a message.
std::string describe(const Scop &S, const Dependence &D);

/// The name of a statement in printed and in named isl objects.
std::string statementName(unsigned Index);
/// The relation of \p D between named statements.
isl::map namedPairs(const Dependence &D);

/// Prints the dependences, the parallel loops and the reductions.
void printDependences(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                      llvm::raw_ostream &OS);

} // namespace polyloom

#endif
