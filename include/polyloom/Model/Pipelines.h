// A pipeline is a run of nests that pass whole arrays to each other. Those
// arrays are its stages if nothing else looks at them.

#ifndef POLYLOOM_MODEL_PIPELINES_H
#define POLYLOOM_MODEL_PIPELINES_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

inline size_t countStages(const Scop &S) {
  return llvm::count_if(S.Arrays, std::mem_fn(&Array::IsStage));
}

/// The statements that touch an array, and the loops that they all share.
struct Reach {
  unsigned First, Last, Depth;
};

inline std::optional<Reach> reachOf(const Scop &S, unsigned ArrayId) {
  std::optional<Reach> All;
  for (auto [Index, Stmt] : llvm::enumerate(S.Statements))
    if (touches(Stmt, ArrayId)) {
      unsigned First = All ? All->First : Index;
      All = {First, unsigned(Index), S.commonDepth(First, Index)};
    }
  return All;
}

/// The first statement of the nest that \p Stmt is in, below \p Depth loops.
inline unsigned startOfNest(const Scop &S, unsigned Stmt, unsigned Depth) {
  while (Stmt && S.commonDepth(Stmt - 1, Stmt) > Depth)
    --Stmt;
  return Stmt;
}

/// The statement after its last.
inline unsigned endOfNest(const Scop &S, unsigned Stmt, unsigned Depth) {
  while (Stmt + 1 < S.Statements.size() &&
         S.commonDepth(Stmt, Stmt + 1) > Depth)
    ++Stmt;
  return Stmt + 1;
}

/// Whether \p Stmt is like a matrix product, which needs tiles of its own: in a
/// further loop it reads cells that a whole row or column of places shares. Its
/// place is \p At, below \p Depth loops.
inline bool reusesAcross(const Statement &Stmt, const Access &At,
                         unsigned Depth) {
  unsigned Places = iteratorsOf(At, Stmt.depth());
  unsigned Further = ~Places & ~((1U << Depth) - 1);
  return llvm::any_of(Stmt.Reads, [&](const Access &A) {
    unsigned Moves = iteratorsOf(A, Stmt.depth());
    return Moves & Further && Moves & Places && Places & ~Moves;
  });
}

} // namespace polyloom

#endif
