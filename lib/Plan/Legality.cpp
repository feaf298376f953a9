#include "polyloom/Plan/Legality.h"

#include "polyloom/Model/Reductions.h"
#include "polyloom/Plan/Threading.h"

using namespace llvm;

namespace polyloom {

namespace {
/// A leaf with the nodes above it, and the instances that it runs.
struct Visit {
  SmallVector<const ScheduleNode *, 8> Path;
  isl::set Instances;
  unsigned stmt() const { return Path.back()->Stmt; }
};
} // namespace

static isl::aff stepOf(const Axis &A, unsigned Stmt, const isl::space &Space) {
  return A.At.at(Stmt).on(Space).scale_down(A.Step).floor();
}

static void collect(const Scop &S, const ScheduleNode &N,
                    SmallVector<const ScheduleNode *, 8> Path,
                    std::vector<Visit> &Visits) {
  Path.push_back(&N);
  for (const ScheduleTree &Child : N.Children)
    collect(S, *Child, Path, Visits);
  if (!N.isLeaf())
    return;
  isl::set Instances = N.instancesIn(S);
  unsigned Level = 0;
  for (const ScheduleNode *Above : Path)
    for (const Axis &A : Above->Axes)
      if (std::string Name = originName(Level++);
          is_contained(parametersOf(Instances), Name)) {
        isl::space Space = setSpace(S.ctx(), Instances.tuple_dim());
        Instances =
            Instances
                .intersect(isl::pw_aff(stepOf(A, N.Stmt, Space).scale(A.Step))
                               .eq_set(parameterOn(Space, Name)))
                .project_out_param(Name);
      }
  Visits.push_back({Path, Instances});
}

/// Follows the pairs of \p D down the tree, dropping those that a level orders.
/// \p Private says that each thread of \p Team has its own copy of the array.
static const char *check(const Dependence &D, const Visit &From,
                         const Visit &To, const Threading *Team, bool Private) {
  isl::map Pairs = D.Pairs;
  if (From.Path.back()->Instances)
    Pairs = Pairs.intersect_domain(From.Instances);
  if (To.Path.back()->Instances)
    Pairs = Pairs.intersect_range(To.Instances);
  isl::set Open = Pairs.wrap();
  isl::space Source = Pairs.space().domain(), Sink = Pairs.space().range();
  auto Rise = [&](const isl::aff &AtSource, const isl::aff &AtSink) {
    return AtSink.pullback(Pairs.space().range_map_multi_aff())
        .sub(AtSource.pullback(Pairs.space().domain_map_multi_aff()));
  };
  auto Along = [&](const Axis &A, int64_t Step) {
    Axis Scaled{A.At, Step};
    return Rise(stepOf(Scaled, D.Source, Source), stepOf(Scaled, D.Sink, Sink));
  };
  // Returns false if some pair goes backwards, or moves though it must not.
  auto Descend = [&](const isl::aff &Change, bool MustStay) {
    isl::set Stays = whereZero(Change);
    bool Fine = MustStay
                    ? Open.is_subset(Stays)
                    : D.Commutes || Open.is_disjoint(whereNegative(Change));
    Open = Open.intersect(Stays);
    return Fine;
  };

  const ScheduleNode *Block = nullptr;
  bool InRegister = false;
  for (auto [Level, N] : enumerate(From.Path)) {
    if (Open.is_empty())
      return nullptr;
    if (const Sharing *How = Team ? Team->sharingOf(*N) : nullptr;
        How && !(D.Accumulates && is_contained(How->Reductions, D.Source)))
      for (const Axis &A : How->Axes)
        if (How->K == Sharing::Boxes || Private
                ? !Open.is_subset(whereZero(Along(A, 1)))
                : !Open.is_disjoint(whereNegative(Along(A, 1))))
          return "it joins the work of two threads";
    for (unsigned Stmt : N->Promoted)
      if (Stmt == D.Source || Stmt == D.Sink) {
        bool Writes = D.K == Dependence::Output ||
                      Stmt == (D.K == Dependence::Flow ? D.Source : D.Sink);
        InRegister |= Writes && D.ArrayId;
        if (Writes && D.ArrayId && !D.Accumulates)
          return "a cell in a register is also used in memory";
      }
    if (InRegister && Block && is_contained(N->Promoted, D.Source))
      for (const Axis &A : Block->Axes)
        if (!Descend(Along(A, 1), true))
          return "two registers hold one cell";
    for (const Axis &A : N->Axes)
      if (!Descend(Along(A, A.Step), N->Parallel))
        return N->Parallel ? "a parallel loop carries it"
                           : "a loop reverses it";
    if (N->K == ScheduleNode::RegisterTile)
      Block = N;
    if (N->K == ScheduleNode::Sequence &&
        From.Path[Level + 1] != To.Path[Level + 1]) {
      for (const ScheduleTree &Child : N->Children)
        if (Child.get() == To.Path[Level + 1])
          return D.Commutes ? nullptr : "a sequence reverses it";
        else if (Child.get() == From.Path[Level + 1])
          return nullptr;
    }
  }

  const ScheduleNode &Leaf = *From.Path.back();
  if (Leaf.K == ScheduleNode::Contraction && !Open.is_empty()) {
    auto Iterator = [&](unsigned Dim) {
      return Rise(dimensionOn(Source, Dim), dimensionOn(Sink, Dim));
    };
    if (!D.Accumulates || !Descend(Iterator(Leaf.Shape.Row), true) ||
        !Descend(Iterator(Leaf.Shape.Column), true) ||
        !Descend(Iterator(Leaf.Shape.Depth), false))
      return "a contraction reorders it";
  }
  if (Block)
    for (const Axis &A : Block->Axes)
      if (!Descend(Along(A, 1), Block->Lanes > 1 && &A == &Block->Axes.back()))
        return "a register tile reorders it";
  return Open.is_empty() ? nullptr : "its ends run at the same time";
}

/// Inside a register tile, a position that differs between lanes needs an
/// iterator of its own to make up for that.
static bool canShareLoops(const Visit &V) {
  SmallVector<unsigned> LaneDims;
  for (const ScheduleNode *N : V.Path)
    for (const Axis &A : N->Axes) {
      const Position &P = A.At.at(V.stmt());
      if (P.Dim && (N->K == ScheduleNode::RegisterTile || !LaneDims.empty()))
        LaneDims.push_back(*P.Dim);
      else if (N->K == ScheduleNode::RegisterTile ||
               any_of(LaneDims,
                      [&](unsigned Dim) { return P.Factors[Dim] != 0; }))
        return false;
    }
  return true;
}

/// Whether \p How is of the form that its kind needs.
static bool isWellFormed(const Scop &S, const ScheduleNode &N,
                         const Sharing &How) {
  auto StandsAlone = [&](unsigned Stmt) {
    const Statement &Update = S.Statements[Stmt];
    return isSelfContainedReduction(Update) &&
           all_of(leavesOf(N), [&](auto *Leaf) {
             return Leaf->Stmt == Stmt ||
                    !touches(S.Statements[Leaf->Stmt], Update.Write.ArrayId);
           });
  };
  return (How.K == Sharing::Product) == (N.K == ScheduleNode::Contraction) &&
         (How.K != Sharing::Trapezoids || How.slope()) &&
         all_of(How.Reductions, StandsAlone);
}

std::string findViolation(const Scop &S, ArrayRef<Dependence> Deps,
                          const ScheduleNode &Root, const Threading *Team) {
  if (Team)
    for (const auto &[N, How] : Team->Shared)
      if (!isWellFormed(S, *N, How))
        return "threads cannot share a node in the way chosen";
  std::vector<Visit> Visits;
  collect(S, Root, {}, Visits);
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    isl::set Left = Stmt.Domain.intersect_params(S.Context);
    for (const Visit &V : Visits) {
      if (V.stmt() != Index)
        continue;
      if (!V.Instances.intersect_params(S.Context).is_subset(Left))
        return "instances of " + statementName(Index) + " run twice";
      Left = Left.subtract(V.Instances);
    }
    if (!Left.is_empty())
      return "instances of " + statementName(Index) + " never run";
  }
  for (const Visit &V : Visits)
    if (!canShareLoops(V))
      return "the lanes of " + statementName(V.stmt()) + " cannot share a loop";
  for (const Dependence &D : Deps) {
    bool Private = Team && D.ArrayId &&
                   S.Arrays[*D.ArrayId].K == Array::Temporary &&
                   Team->isPrivate(storageOf(S, *D.ArrayId, Root));
    for (const Visit &From : Visits)
      for (const Visit &To : Visits)
        if (From.stmt() == D.Source && To.stmt() == D.Sink)
          if (const char *How = check(D, From, To, Team, Private))
            return "the dependence from " + statementName(D.Source) + " to " +
                   statementName(D.Sink) + " is broken: " + How;
  }
  return "";
}

} // namespace polyloom
