#include "Steps.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/DataFlow.h"

using namespace llvm;

namespace polyloom {

/// Drops the statements from which no chain of arrays leads out of the Scop.
static void dropUnusedTemporaries(Scop &S) {
  std::vector<bool> Used;
  for (auto [Id, A] : enumerate(S.Arrays))
    Used.push_back(A.isLiveOut() || isRunningFlag(S, Id));
  auto IsLive = [&](const Statement &Stmt) {
    return Used[Stmt.Write.ArrayId] || Stmt.setsErrno();
  };
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Statement &Stmt : S.Statements)
      for (const Access &A : Stmt.Reads)
        if (IsLive(Stmt) && !Used[A.ArrayId])
          Changed = Used[A.ArrayId] = true;
  erase_if(S.Statements, std::not_fn(IsLive));
}

/// Whether the next statement stores to the same place as \p Victim.
static bool isRepeated(const Scop &S, const Effect &Victim) {
  const Statement &V = S.Statements[Victim.Stmt];
  unsigned Next = Victim.Stmt + 1;
  return Next < S.Statements.size() && S.Statements[Next].Loops == V.Loops &&
         V.sameCells(*Victim.Cells, S.Statements[Next].Write);
}

/// Whether that one also replaces all of its values unseen, as where an
/// accumulator starts in a cell that was just cleared. This takes no data flow.
static bool isReplacedAtOnce(const Scop &S, const Effect &Victim) {
  unsigned Next = Victim.Stmt + 1;
  return isRepeated(S, Victim) &&
         all_of(effectsOf(S, Next),
                [&](const Effect &E) {
                  return E.arrayId() != Victim.arrayId() ||
                         (E.K == Effect::Write &&
                          E.Cells->Cells == Victim.Cells->Cells);
                }) &&
         S.Statements[Victim.Stmt].Domain.is_subset(S.Statements[Next].Domain);
}

/// Whether \p Victim is worth the exact test, which is slow. It is if it is
/// repeated or its nest does not read the array, and if more than an update in
/// place follows it.
static bool mayBeDead(const Scop &S, const Effect &Victim) {
  unsigned Id = Victim.Cells->ArrayId;
  auto IsInNest = [&](const Effect &Read) {
    return S.commonDepth(Victim.Stmt, Read.Stmt) > 0;
  };
  auto Replaces = [&](const Effect &Write) {
    return Write.isCertain() && !S.Statements[Write.Stmt].updatesInPlace() &&
           !conflictsOf(S, Victim, Write).is_empty();
  };
  return (isRepeated(S, Victim) || none_of(readsOf(S, Id), IsInNest)) &&
         any_of(writesTo(S, Id), Replaces);
}

bool eliminateDeadCode(Scop &S) {
  size_t Before = S.Statements.size();
  bool Changed = false;
  for (unsigned Index = S.Statements.size(); Index-- > 0;) {
    Statement &V = S.Statements[Index];
    // The last effect is on errno, if any is.
    Effect Victim = effectsOf(S, Index).back();
    if (!Victim.Cells || S.Arrays[Victim.Cells->ArrayId].K == Array::Temporary)
      continue;
    bool Replaced = isReplacedAtOnce(S, Victim);
    if (!Replaced && !mayBeDead(S, Victim))
      continue;
    isl::set Live =
        Replaced ? isl::set::empty(V.Domain.space()) : liveWrites(S, Victim);
    // A domain in many pieces costs more than the stores that it saves.
    if (Live.is_empty())
      S.Statements.erase(S.Statements.begin() + Index);
    else if (Live.n_basic_set() <= V.Domain.n_basic_set() &&
             !Live.involves_locals() &&
             !V.Domain.intersect_params(S.Context).is_subset(Live)) {
      V.Domain = Live.gist_params(S.Context);
      Changed = true;
    }
  }
  dropUnusedTemporaries(S);
  return Changed || S.Statements.size() < Before;
}

} // namespace polyloom
