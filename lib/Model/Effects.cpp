#include "polyloom/Model/Effects.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace polyloom {

Effects effectsOf(const Scop &S, unsigned Index) {
  const Statement &Stmt = S.Statements[Index];
  Effects All;
  for (const Access &A : Stmt.Reads)
    All.push_back({Effect::MayRead, Index, &A});
  std::vector<bool> Runs(Stmt.Nodes.size());
  Runs[Stmt.Guard.value_or(Stmt.Value)] = true;
  for (size_t At = Runs.size(); At-- > 0;) {
    const Node &N = Stmt.Nodes[At];
    if (!Runs[At])
      continue;
    if (N.K == Node::Read && !Stmt.Reads[N.Id].Address)
      All[N.Id].K = Effect::Read;
    for (unsigned Operand :
         ArrayRef(N.Operands).take_front(N.isLazy() ? 1 : N.Operands.size()))
      Runs[Operand] = true;
  }
  bool Maybe = Stmt.Guard || Stmt.Write.Address;
  All.push_back({Maybe ? Effect::MayWrite : Effect::Write, Index, &Stmt.Write});
  if (Stmt.setsErrno())
    All.push_back({Effect::MayWrite, Index, nullptr});
  return All;
}

Effects effectsOn(const Scop &S, unsigned ArrayId) {
  Effects All;
  for (unsigned Index : seq(S.Statements.size()))
    if (touches(S.Statements[Index], ArrayId))
      copy_if(effectsOf(S, Index), std::back_inserter(All),
              [&](const Effect &E) { return E.arrayId() == ArrayId; });
  return All;
}

Effects readsOf(const Scop &S, unsigned ArrayId) {
  Effects All = effectsOn(S, ArrayId);
  erase_if(All, [](const Effect &E) { return E.writes(); });
  return All;
}

Effects writesTo(const Scop &S, unsigned ArrayId) {
  Effects All = effectsOn(S, ArrayId);
  erase_if(All, [](const Effect &E) { return !E.writes(); });
  return All;
}

isl::map cellsOf(const Scop &S, const Effect &E) {
  const Statement &Stmt = S.Statements[E.Stmt];
  return E.Cells ? Stmt.relation(*E.Cells) : relationOf(Stmt.Domain, {});
}

isl::set certainCells(const Scop &S, unsigned ArrayId) {
  isl::set Cells =
      isl::set::empty(setSpace(S.ctx(), S.Arrays[ArrayId].Strides.size()));
  for (const Effect &E : effectsOn(S, ArrayId))
    if (E.isCertain())
      Cells = Cells.unite(cellsOf(S, E).range());
  return Cells.coalesce();
}

isl::map conflictsOf(const Scop &S, const Effect &First, const Effect &Second,
                     unsigned Depth) {
  isl::map Order = S.runsBefore(First.Stmt, Second.Stmt, Depth);
  if (isl_map_n_basic_map(Order.get()) == 0)
    return Order;
  return cellsOf(S, First)
      .apply_range(cellsOf(S, Second).reverse())
      .intersect(Order)
      .intersect_params(S.Context);
}

} // namespace polyloom
