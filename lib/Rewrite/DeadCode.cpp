#include "Steps.h"
#include "polyloom/Model/Dependences.h"

using namespace llvm;

namespace polyloom {

static void dropUnusedTemporaries(Scop &S) {
  std::vector<bool> Used;
  for (const Array &A : S.Arrays)
    Used.push_back(A.K != Array::Temporary || A.LiveOut);
  auto IsLive = [&](const Statement &Stmt) {
    return Used[Stmt.Write.ArrayId] || Stmt.hasEffect();
  };
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Statement &Stmt : S.Statements)
      for (const Access &A : Stmt.Reads)
        if (IsLive(Stmt) && !Used[A.ArrayId])
          Changed = Used[A.ArrayId] = true;
  erase_if(S.Statements, std::not_fn(IsLive));
}

/// The instances of \p Victim for which \p Cell, one cell of its write, is
/// written again before anything reads it.
static isl::set overwritten(const Scop &S, unsigned Victim,
                            const Access &Cell) {
  isl::set Dead = isl::set::empty(S.Statements[Victim].Domain.space());
  for (auto [Killer, K] : enumerate(S.Statements)) {
    if (K.Write.ArrayId != Cell.ArrayId || K.Guard ||
        any_of(K.Reads,
               [&K = K](const Access &A) { return K.sameCells(A, K.Write); }))
      continue;
    isl::map Kills = conflictsOf(S, Victim, Cell, Killer, K.Write)
                         .intersect_params(S.Context);
    for (auto [Reader, R] : enumerate(S.Statements))
      for (const Access &A : R.Reads) {
        if (A.ArrayId != Cell.ArrayId || Kills.is_empty())
          continue;
        isl::map Reads = conflictsOf(S, Victim, Cell, Reader, A);
        Kills = Kills.subtract(Reads.apply_range(S.runsBefore(Reader, Killer)));
        // A statement reads before it writes.
        if (Reader == Killer)
          Kills = Kills.subtract(Reads);
      }
    Dead = Dead.unite(Kills.domain());
  }
  return Dead;
}

/// Whether the stores of \p Victim are worth the exact test, which is slow:
/// they are if its nest does not read the array, or the next statement stores
/// to the same place.
static bool mayBeDead(const Scop &S, unsigned Victim) {
  const Statement &V = S.Statements[Victim];
  if (Victim + 1 < S.Statements.size() &&
      S.Statements[Victim + 1].Loops == V.Loops &&
      V.sameCells(V.Write, S.Statements[Victim + 1].Write))
    return true;
  for (auto [Index, Other] : enumerate(S.Statements))
    if (S.commonDepth(Victim, Index) > 0 &&
        any_of(Other.Reads,
               [&](const Access &A) { return A.ArrayId == V.Write.ArrayId; }))
      return false;
  return true;
}

bool eliminateDeadCode(Scop &S) {
  size_t Before = S.Statements.size();
  bool Changed = false;
  for (unsigned Victim = S.Statements.size(); Victim-- > 0;) {
    Statement &V = S.Statements[Victim];
    const Array &Target = S.Arrays[V.Write.ArrayId];
    if (Target.K == Array::Temporary || Target.Indirect || V.hasEffect() ||
        !mayBeDead(S, Victim))
      continue;
    isl::set Dead = V.Domain;
    Access Cell = V.Write;
    Cell.Cells = 1;
    for (unsigned Count = 0; Count < V.Write.Cells; ++Count) {
      Dead = Dead.intersect(overwritten(S, Victim, Cell));
      Cell.Subscripts.back() = Cell.Subscripts.back().add_constant(1);
    }
    if (Dead.is_empty())
      continue;
    isl::set Live =
        V.Domain.intersect_params(S.Context).subtract(Dead).coalesce();
    // A domain in many pieces costs more than the stores that it saves.
    if (Live.is_empty())
      S.Statements.erase(S.Statements.begin() + Victim);
    else if (Live.n_basic_set() <= V.Domain.n_basic_set() &&
             !Live.involves_locals()) {
      V.Domain = Live.gist_params(S.Context);
      Changed = true;
    }
  }
  dropUnusedTemporaries(S);
  return Changed || S.Statements.size() < Before;
}

} // namespace polyloom
