// Finds a dimension for a group of statements along which no dependence runs
// backwards: an iterator for each statement, a skew, and constant shifts.

#include "Search.h"

using namespace llvm;

namespace polyloom {

/// Larger shifts and skews leave tiles with little that they can reuse.
constexpr int64_t MaxShift = 24, MaxSkew = 4;
/// The placements that are tried for each statement, on average.
constexpr size_t TriesPerStatement = 3;
/// What speaks for pairing two iterators: one loop in the source, one subscript
/// of an array that both read, one role for the written cell, a dependence of
/// bounded length, and one depth.
constexpr int SameLoopScore = 16, SameSubscriptScore = 8, SameRoleScore = 6,
              CloseScore = 4, SameDepthScore = 1;

/// Gives the statements in \p A the least shifts that make it legal.
bool Search::shift(const Task &T, Axis &A) {
  for (auto &[Stmt, P] : A.At)
    P.Shift = 0;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned Id : T.Open) {
      auto From = A.At.find(Deps[Id].Source), To = A.At.find(Deps[Id].Sink);
      if (From == A.At.end() || To == A.At.end() || Deps[Id].Commutes)
        continue;
      int64_t Needed =
          From->second.Shift - Deps.least(Id, From->second, To->second);
      if (Needed <= To->second.Shift)
        continue;
      if (Needed > MaxShift || From == To)
        return false;
      To->second.Shift = Needed;
      Changed = true;
    }
  return true;
}

/// Moves a statement that waits for no other up to those that wait for it, if
/// they are all the same distance ahead. A loop from zero that clears a row so
/// keeps step with one from one that updates it.
void Search::catchUp(const Task &T, Axis &A) {
  for (auto &[Stmt, P] : A.At) {
    std::set<int64_t> Gaps;
    for (unsigned Id : T.Open) {
      const Dependence &D = Deps[Id];
      if (D.Source == D.Sink || (D.Source != Stmt && D.Sink != Stmt))
        continue;
      const Position &To = A.At.at(D.Sink);
      int64_t Least = D.Sink == Stmt ? 0 : Deps.least(Id, P, To);
      int64_t Gap = Least + To.Shift - P.Shift;
      Gaps.insert(Gap > 0 && Deps.most(Id, P, To) == Least ? Gap : 0);
    }
    if (P.isPlain() && Gaps.size() == 1 && *Gaps.begin() <= MaxShift)
      P.Shift += *Gaps.begin();
  }
}

/// Whether \p A leaves each loop that ends on data whole, and in its place.
bool Search::keepsEndings(const Task &T, const Axis &A) const {
  return all_of(T.Stmts, [&](unsigned Stmt) {
    const Statement &Each = S.Statements[Stmt];
    const Position &P = A.At.at(Stmt);
    unsigned Free = T.freeDims(S, Stmt), Ending = endingDims(S, Each) & Free;
    unsigned Dim = Ending ? countr_zero(Ending) : Each.depth();
    if (all_of(drop_begin(P.Factors, Dim), [](int64_t F) { return F == 0; }))
      return true;
    return P.isPlain() && P.Dim == Dim && !P.Shift &&
           unsigned(countr_zero(Free)) == Dim &&
           all_of(T.Stmts, [&](unsigned Other) {
             return S.commonDepth(Stmt, Other) > Dim;
           });
  });
}

/// How well the position of \p Stmt goes with the others in \p A.
int Search::affinity(const Task &T, const Axis &A, unsigned Stmt,
                     unsigned Leader) {
  const Position &P = A.At.at(Stmt);
  if (!P.Dim)
    return -1;
  unsigned Lead = A.At.at(Leader).Dim.value();
  bool Close = false, SameSubscript = false;
  for (unsigned Id : T.Open) {
    const Dependence &D = Deps[Id];
    if (D.Source != D.Sink && (D.Source == Stmt || D.Sink == Stmt) &&
        A.At.count(D.Source) && A.At.count(D.Sink) && !Close)
      Close = Deps.most(Id, A.At.at(D.Source), A.At.at(D.Sink)) <
              DependenceGraph::Far;
  }
  for (const AccessPattern &Mine : Cost.Infos[Stmt].Accesses)
    for (const AccessPattern &Theirs : Cost.Infos[Leader].Accesses)
      if (Mine.ArrayId == Theirs.ArrayId && !S.Arrays[Mine.ArrayId].Written &&
          popcount(Mine.Moves) == int(S.Statements[Stmt].depth()))
        for (auto [X, Y] : zip(Mine.Factors, Theirs.Factors))
          SameSubscript |= X[*P.Dim] && Y[Lead];
  bool SameLoop =
      S.Statements[Stmt].Loops[*P.Dim] == S.Statements[Leader].Loops[Lead];
  bool SameRole = (Cost.Infos[Stmt].Accesses.back().Moves >> *P.Dim & 1) ==
                  (Cost.Infos[Leader].Accesses.back().Moves >> Lead & 1);
  return SameLoopScore * SameLoop + SameSubscriptScore * SameSubscript +
         SameRoleScore * SameRole + CloseScore * Close +
         SameDepthScore * (*P.Dim == Lead);
}

std::optional<Axis> Search::align(const Task &T, unsigned Leader, unsigned Dim,
                                  ArrayRef<Axis> SkewBy, int64_t Skew) {
  auto PositionOf = [&](unsigned Stmt, std::optional<unsigned> Own) {
    Position P;
    P.Factors.resize(S.Statements[Stmt].depth());
    for (const Axis &Outer : SkewBy)
      for (auto [Sum, Factor] : zip(P.Factors, Outer.At.at(Stmt).Factors))
        Sum += Skew * Factor;
    if (Own)
      ++P.Factors[*Own];
    if (Own && T.freeDims(S, Stmt) >> *Own & 1)
      P.Dim = Own;
    return P;
  };

  // Statements are placed next to those that they depend on, where possible.
  // Each stands for those that share its fate.
  std::map<unsigned, SmallVector<unsigned>> Members;
  for (unsigned Stmt : T.Stmts)
    Members[Fates[Stmt]].push_back(Stmt);
  SmallVector<unsigned> Order = {Leader};
  auto IsNew = [&](unsigned Stmt) {
    return none_of(Order, [&](unsigned X) { return Fates[X] == Fates[Stmt]; });
  };
  for (size_t Next = 0; Order.size() < Members.size(); ++Next) {
    if (Next == Order.size())
      Order.push_back(*find_if(T.Stmts, IsNew));
    for (unsigned Id : T.Open)
      for (auto [Near, Far] : {std::pair(Deps[Id].Source, Deps[Id].Sink),
                               std::pair(Deps[Id].Sink, Deps[Id].Source)})
        if (Fates[Near] == Fates[Order[Next]] && IsNew(Far))
          Order.push_back(Far);
  }

  // A statement joins a loop without an iterator of its own only if it must.
  bool Inseparable = componentsOf(T).size() == 1;
  Axis A;
  auto Put = [&](unsigned Stmt, const Position &P) -> Position & {
    for (unsigned Member : Members[Fates[Stmt]])
      A.At[Member] = P;
    return A.At[Stmt];
  };
  Put(Leader, PositionOf(Leader, Dim));
  size_t Tries = TriesPerStatement * Order.size();
  std::function<bool(size_t)> Place = [&](size_t Index) {
    if (Index == Order.size())
      return shift(T, A);
    unsigned Stmt = Order[Index], Depth = S.Statements[Stmt].depth();
    SmallVector<std::pair<int, Position>> Candidates;
    for (unsigned Own = 0; Own <= Depth; ++Own) {
      if (Own == Depth && !Candidates.empty())
        break;
      Position &P = Put(Stmt, PositionOf(Stmt, Own < Depth ? std::optional(Own)
                                                           : std::nullopt));
      bool Taken = any_of(SkewBy, [&](const Axis &Outer) {
        return P.Dim && Outer.At.at(Stmt).Dim == P.Dim;
      });
      // The lanes of a register tile must agree on the position.
      if (const ScheduleNode *Tile = T.registerTile(); Tile && !P.Dim)
        for (const ScheduleNode *N :
             make_range(find(T.Above, Tile), T.Above.end()))
          for (const Axis &Outer : N->Axes)
            if (std::optional<unsigned> Moving = Outer.At.at(Stmt).Dim)
              Taken |= P.Factors[*Moving] != 0;
      Taken |= Cost.hasGap(A);
      if (!Taken && (P.Dim || Inseparable) && shift(T, A))
        Candidates.push_back({affinity(T, A, Stmt, Leader), P});
    }
    stable_sort(Candidates, [](auto &X, auto &Y) { return X.first > Y.first; });
    for (const auto &[Score, P] : Candidates) {
      Put(Stmt, P);
      if (Tries == 0)
        break;
      --Tries;
      if (Place(Index + 1))
        return true;
    }
    for (unsigned Member : Members[Fates[Stmt]])
      A.At.erase(Member);
    return false;
  };
  if (!shift(T, A) || !Place(1))
    return std::nullopt;
  catchUp(T, A);
  return keepsEndings(T, A) ? std::optional(A) : std::nullopt;
}

/// The same with the least skew that works, by the first of \p SkewBy or by
/// all.
std::optional<Axis> Search::alignSkewed(const Task &T, unsigned Leader,
                                        unsigned Dim, ArrayRef<Axis> SkewBy) {
  for (size_t Count = 1; Count <= SkewBy.size(); ++Count)
    for (int64_t Skew = Count > 1; Skew <= MaxSkew; ++Skew)
      if (std::optional<Axis> A =
              align(T, Leader, Dim, SkewBy.take_front(Count), Skew))
        return A;
  return std::nullopt;
}

} // namespace polyloom
