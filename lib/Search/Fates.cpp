#include "Fates.h"

#include "polyloom/Model/LongBodies.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// A body that would fall into more groups stays whole.
constexpr size_t MaxFates = 6;

/// The statements from \p First up to \p End at which a group should begin:
/// where a recurrence begins or ends, and after what a later iteration of the
/// innermost loop uses. Apart, the others may run in vectors.
static SmallVector<unsigned> cutsOf(const Scop &S, DependenceGraph &Deps,
                                    unsigned First, unsigned End) {
  unsigned Depth = S.Statements[First].depth();
  // The loops that carry a dependence back over each statement, as bits, and
  // the last statement before it whose earlier iterations it waits for.
  std::vector<unsigned> Recurring(End);
  std::vector<std::optional<unsigned>> Awaited(End);
  for (unsigned Id : Deps.all()) {
    unsigned From = Deps[Id].Source, To = Deps[Id].Sink;
    if (std::min(From, To) < First || std::max(From, To) >= End)
      continue;
    unsigned Dim = 0;
    for (; Dim < Depth; ++Dim)
      if (Position P = Position::iterator(Dim, Depth); Deps.most(Id, P, P) > 0)
        break;
    for (unsigned Stmt = To; Stmt <= From; ++Stmt)
      Recurring[Stmt] |= 1U << Dim;
    if (From < To && Dim + 1 == Depth)
      Awaited[To] = std::max(Awaited[To].value_or(From), From);
  }
  SmallVector<unsigned> Cuts = {First};
  for (unsigned Stmt = First + 1; Stmt < End; ++Stmt)
    if (Recurring[Stmt] != Recurring[Stmt - 1] || Awaited[Stmt] >= Cuts.back())
      Cuts.push_back(Stmt);
  return Cuts;
}

std::vector<unsigned> fatesOf(const Scop &S, DependenceGraph &Deps) {
  std::vector<unsigned> Fates(S.Statements.size());
  std::iota(Fates.begin(), Fates.end(), 0);
  for (auto [First, End] : longBodiesOf(S)) {
    SmallVector<unsigned> Cuts = cutsOf(S, Deps, First, End);
    if (Cuts.size() > MaxFates)
      Cuts.resize(1);
    for (unsigned Cut : Cuts)
      std::fill(Fates.begin() + Cut, Fates.begin() + End, Cut);
  }
  return Fates;
}

} // namespace polyloom
