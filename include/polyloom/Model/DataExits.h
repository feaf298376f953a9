// A loop that ends on data has a flag, its Running temporary, which guards all
// of its statements and which the last of them clears. Its domain only bounds
// the iterations. Several cells may so share the loop, which then runs until
// all of their flags are clear.

#ifndef POLYLOOM_MODEL_DATAEXITS_H
#define POLYLOOM_MODEL_DATAEXITS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// The iterations that such a loop is taken to make.
constexpr int64_t TypicalRounds = 12;

inline bool endsOnData(const Scop &S) {
  return llvm::any_of(S.Loops, [](const SourceLoop &L) { return L.Running; });
}

inline bool isRunningFlag(const Scop &S, unsigned ArrayId) {
  return llvm::any_of(
      S.Loops, [&](const SourceLoop &L) { return L.Running == ArrayId; });
}

/// The iterators of \p Stmt whose loops end on data, as bits.
inline unsigned endingDims(const Scop &S, const Statement &Stmt) {
  unsigned Bits = 0;
  for (auto [Dim, Loop] : llvm::enumerate(Stmt.Loops))
    Bits |= unsigned(S.Loops[Loop].Running.has_value()) << Dim;
  return Bits;
}

} // namespace polyloom

#endif
