#include "Compliance.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

/// The statements in the loop \p Id that wait for its earlier iterations, with
/// those that pass them scalars or get some from them.
static SmallVector<unsigned> cyclesOf(const Scop &S, DependenceGraph &Deps,
                                      unsigned Id) {
  SmallVector<unsigned> Body, Found;
  unsigned Dim = 0;
  for (auto [Index, Stmt] : enumerate(S.Statements))
    if (const auto *At = find(Stmt.Loops, Id); At != Stmt.Loops.end()) {
      Body.push_back(Index);
      Dim = At - Stmt.Loops.begin();
    }
  EdgeIds Open = Deps.among(Deps.all(), Body);
  erase_if(Open,
           [&](unsigned E) { return equated(Deps[E].Pairs, Dim).is_empty(); });
  std::vector<unsigned> Shared(seq(S.Statements.size()).begin(),
                               seq(S.Statements.size()).end());
  for (unsigned E : Open)
    if (const Dependence &D = Deps[E];
        D.ArrayId && S.Arrays[*D.ArrayId].K == Array::Temporary)
      std::replace(Shared.begin(), Shared.end(), +Shared[D.Sink],
                   +Shared[D.Source]);
  for (const SmallVector<unsigned> &Part : Deps.components(Open, Body, Shared))
    if (any_of(Deps.among(Open, Part),
               [&](unsigned E) { return isCarried(S, Deps[E], Id); }))
      Found.append(Part);
  return Found;
}

Compliance::Compliance(const Scop &S, DependenceGraph &Deps,
                       const Constraints &Rules)
    : S(S), HasDemands(!Rules.Plans && Rules.AllowsReordering &&
                       any_of(S.Loops, [](const SourceLoop &L) {
                         return L.Asked.demands();
                       })) {
  for (auto [Id, L] : enumerate(S.Loops))
    if (HasDemands && L.Asked.Distributes)
      Cycles[Id] = cyclesOf(S, Deps, Id);
}

Pragmas Compliance::along(const Axis &A) const {
  for (const auto &[Stmt, At] : A.At)
    if (HasDemands && At.Dim)
      if (const Pragmas &P = S.Loops[S.Statements[Stmt].Loops[*At.Dim]].Asked;
          P.demands())
        return P;
  return {};
}

bool Compliance::mixesCycles(const ScheduleNode &Loop, unsigned Id) const {
  std::set<bool> Kinds;
  for (const auto &[Stmt, At] : Loop.Axes[0].At)
    if (At.Dim && S.Statements[Stmt].Loops[*At.Dim] == Id)
      Kinds.insert(is_contained(Cycles.at(Id), Stmt));
  return Kinds.size() > 1;
}

std::string Compliance::unmetAt(const ScheduleNode &Leaf, unsigned Dim,
                                const Path &Around) const {
  const Statement &Stmt = S.Statements[Leaf.Stmt];
  const SourceLoop &L = S.Loops[Stmt.Loops[Dim]];
  const Pragmas &Asked = L.Asked;
  // Along this loop, and the lanes along any.
  int64_t Lanes = 1, Rows = 1, AnyLanes = Leaf.Lanes;
  if (Leaf.K == ScheduleNode::Contraction) {
    Lanes = Leaf.Shape.Column == Dim ? Leaf.Lanes : 1;
    Rows = Leaf.Shape.Row == Dim      ? Leaf.Shape.TileRows
           : Leaf.Shape.Column == Dim ? Leaf.Shape.TileColumns
                                      : 1;
  }
  bool IsLeftToLlvm = false, IsMixed = false;
  for (const ScheduleNode *N : Around) {
    AnyLanes = std::max<int64_t>(AnyLanes, N->Lanes);
    for (const Axis &A : N->Axes) {
      if (A.At.at(Leaf.Stmt).Dim != Dim)
        continue;
      if (&A == &N->Axes.back() && N->Lanes > 1)
        Lanes = N->Lanes;
      if (N->K == ScheduleNode::RegisterTile) {
        Rows = A.Step;
      } else if (A.Step == 1) {
        IsLeftToLlvm =
            N == Around.back() && AnyLanes == 1 &&
            (Asked.Lanes == 0U || Asked.Lanes == widthAskedOf(S, *N));
        IsMixed = Asked.Distributes && mixesCycles(*N, Stmt.Loops[Dim]);
      }
    }
  }
  auto Misses = [](std::optional<unsigned> Count, int64_t Given) {
    return Count && (*Count ? Given != *Count : Given == 1);
  };
  auto By = [](StringRef What, unsigned Count) {
    return What.str() + (Count ? " by " + std::to_string(Count) : "");
  };
  std::string What = !IsLeftToLlvm && Misses(Asked.Lanes, Lanes)
                         ? By("vectorized", *Asked.Lanes)
                     : Dim + 1 < Stmt.depth() && Misses(Asked.Rows, Rows) &&
                             Misses(Asked.Rows, Rows / Lanes)
                         ? By("unrolled and jammed", *Asked.Rows)
                     : IsMixed ? "distributed"
                               : "";
  return What.empty() ? What
                      : formatv("the loop over {0} {1}", L.Name, What).str();
}

std::string Compliance::unmetBelow(const ScheduleNode &N, Path &Around) const {
  std::string Why;
  if (N.isLeaf())
    for (auto [Dim, Id] : enumerate(S.Statements[N.Stmt].Loops))
      if (Why.empty() && S.Loops[Id].Asked.demands())
        Why = unmetAt(N, Dim, Around);
  if (!N.Axes.empty())
    Around.push_back(&N);
  for (const ScheduleTree &Child : N.Children)
    if (Why.empty())
      Why = unmetBelow(*Child, Around);
  if (!N.Axes.empty())
    Around.pop_back();
  return Why;
}

std::string Compliance::unmetBy(const ScheduleNode &Tree,
                                ArrayRef<const ScheduleNode *> Above) const {
  if (!HasDemands)
    return "";
  Path Around(Above);
  return unmetBelow(Tree, Around);
}

} // namespace polyloom
