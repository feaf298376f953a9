#include "polyloom/Plan/Legality.h"

#include "polyloom/Model/Records.h"

#include <set>

using namespace llvm;

namespace polyloom {

namespace {
/// A leaf with the nodes above it, and the instances that it runs.
struct Visit {
  SmallVector<const ScheduleNode *, 8> Path;
  isl::set Instances;
  /// Visits of one class differ only in their place in one sequence.
  unsigned Class = 0;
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

static void classify(MutableArrayRef<Visit> Visits, const Threading *Team) {
  auto IsPlain = [&](const Visit &V) {
    const ScheduleNode &Leaf = *V.Path.back();
    return Leaf.K == ScheduleNode::Leaf && !Leaf.Instances &&
           Leaf.Turns == LaneOrder::Together &&
           !(Team && Team->sharingOf(Leaf)) &&
           none_of(V.Path, [&](const ScheduleNode *N) {
             const Sharing *How = Team ? Team->sharingOf(*N) : nullptr;
             return is_contained(N->Promoted, V.stmt()) ||
                    (How && is_contained(How->Reductions, V.stmt()));
           });
  };
  auto AreAlike = [&](const Visit &V, const Visit &W) {
    auto Agree = [&](const Axis &A) {
      return A.At.at(V.stmt()).isSameAs(A.At.at(W.stmt()));
    };
    return equal(drop_end(V.Path), drop_end(W.Path)) && IsPlain(V) &&
           IsPlain(W) && all_of(V.Path, [&](const ScheduleNode *N) {
             const Sharing *How = Team ? Team->sharingOf(*N) : nullptr;
             return all_of(N->Axes, Agree) &&
                    (!How || all_of(How->Axes, Agree));
           });
  };
  for (size_t Index = 1; Index < Visits.size(); ++Index)
    Visits[Index].Class =
        Visits[Index - 1].Class + !AreAlike(Visits[Index - 1], Visits[Index]);
}

/// Follows the pairs of \p D down the tree, dropping those that a level orders.
/// \p Private says that each thread of \p Team has its own copy of the array.
/// Inside the kernel \p Folding, the pairs may run in any order.
static const char *check(const Dependence &D, const Visit &From,
                         const Visit &To, const Threading *Team, bool Private,
                         bool InMemory, const ScheduleNode *Folding) {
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
    if (Open.is_empty() || N == Folding)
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
    if (N->K == ScheduleNode::Loop && N->Lanes > 1 && InMemory &&
        D.K == Dependence::Flow)
      return "a loop with lanes reads before it writes";
    for (const Axis &A : N->Axes)
      if (!Descend(Along(A, A.Step), N->Parallel))
        return N->Parallel ? "a parallel loop carries it"
                           : "a loop reverses it";
    if (N->K == ScheduleNode::RegisterTile) {
      Block = N;
      if (any_of(orderedPartsOf(*N), [&](ArrayRef<unsigned> Part) {
            return is_contained(Part, D.Source) && is_contained(Part, D.Sink);
          })) {
        if (!Descend(Along(N->Axes[0], 1), false))
          return "the turns of the lanes reverse it";
        if (Open.is_empty())
          return nullptr;
      }
    }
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

/// Whether two copies of a temporary may be in use at once and in one place.
/// Those of different steps of an axis are not in use at once if a copy's
/// position on it, and on all axes above, is the same for all its \p Users.
static const char *checkCopies(const Scop &S, unsigned Depth,
                               const Storage &Place,
                               ArrayRef<const Visit *> Users) {
  using Copies = Storage::Copies;
  isl::space Space = setSpace(S.ctx(), Depth);
  // The differences between two such copies.
  isl::set Clashes = Space.universe_set();
  size_t Followed = 0;
  const auto &Path = Users[0]->Path;
  const auto *End = Place.Scope ? find(Path, Place.Scope) + 1 : Path.begin();
  for (const ScheduleNode *N : make_range(Path.begin(), End))
    for (const Axis &A : N->Axes) {
      const Position &P = A.At.at(Users[0]->stmt());
      Position OfCopy{
          SmallVector<int64_t, 4>(ArrayRef(P.Factors).take_front(Depth))};
      if (any_of(Users, [&](const Visit *V) {
            const Position &Own = A.At.at(V->stmt());
            SmallVector<int64_t, 4> Padded = OfCopy.Factors;
            Padded.resize(Own.Factors.size());
            return Own.Factors != Padded || Own.Shift != P.Shift;
          })) {
        if (N == Place.Scope && &A != N->Axes.begin())
          break;
        return "a value in it outlives a step of a loop that reuses it";
      }
      isl::aff Rise = OfCopy.on(Space);
      Clashes = Clashes.intersect(whereNegative(Rise.add_constant(-A.Step)))
                    .intersect(whereNegative(Rise.neg().add_constant(-A.Step)));
      for (auto [Dim, C] : enumerate(Place.Dims))
        if (C.Along == &A && P.Dim == Dim && A.Step > 1 &&
            (C.K == Copies::PerLane) == (N->K == ScheduleNode::RegisterTile)) {
          Clashes = Clashes.intersect(whereZero(Rise));
          ++Followed;
        }
    }
  if (Followed !=
      size_t(count_if(Place.Dims, [](const Copies &C) { return C.Along; })))
    return "its copies follow an axis that is no such tile of their iterator";
  for (auto [Dim, C] : enumerate(Place.Dims))
    if (C.K == Copies::All)
      Clashes = Clashes.intersect(whereZero(dimensionOn(Space, Dim)));
  return Clashes.is_singleton()
             ? nullptr
             : "it is too small for the copies that are in use at once";
}

/// Whether two rows that share their place may be in use at once.
static const char *checkRows(const Scop &S, unsigned ArrayId,
                             const Storage &Place,
                             ArrayRef<const Visit *> Users) {
  const Array &Temp = S.Arrays[ArrayId];
  const auto &Path = Users[0]->Path;
  const auto *Loop = std::find_if(
      Place.Scope ? find(Path, Place.Scope) + 1 : Path.begin(), Path.end(),
      [](const ScheduleNode *N) { return !N->Axes.empty(); });
  if (Temp.Extent.size() < 2 || Place.Shared || !isPowerOf2_64(Place.Rows) ||
      Loop == Path.end() || (*Loop)->K != ScheduleNode::Loop ||
      (*Loop)->Axes[0].Step > 1 || (*Loop)->Parallel ||
      any_of(Place.Dims, [](auto &C) { return C.K != Storage::Copies::One; }) ||
      any_of(Users, [&](auto *V) { return !is_contained(V->Path, *Loop); }))
    return "only 2^n rows of one copy can take turns, for one thread, in a "
           "loop around all their users that is not parallel";
  // From each row to the steps that use it.
  isl::map Steps = isl::map::empty(setSpace(S.ctx(), 1).map_from_set());
  for (const Visit *V : Users)
    for (const Access &A : S.Statements[V->stmt()].accesses())
      if (A.ArrayId == ArrayId)
        Steps = Steps.unite(
            relationOf(V->Instances, {A.Subscripts[Temp.Depth]})
                .reverse()
                .apply_range(relationOf(V->Instances,
                                        {(*Loop)->Axes[0].At.at(V->stmt()).on(
                                            V->Instances.space())})));
  isl::set Lags = Steps.intersect_params(S.Context).deltas();
  return Lags.is_empty() ||
                 Lags.dim_max_val(0).sub(Lags.dim_min_val(0)).lt(Place.Rows)
             ? nullptr
             : "it has too few rows for those that are in use at once";
}

/// Whether the users of each copy run at one point, in one sequence.
static const char *checkFleeting(const Scop &S, unsigned Depth,
                                 ArrayRef<const Visit *> Users) {
  for (const Visit *V : Users)
    for (const Visit *W : Users) {
      auto Agree = [&](const Axis &A) {
        return A.At.at(V->stmt()).isSameAs(A.At.at(W->stmt()));
      };
      bool AreTogether = equal(drop_end(V->Path), drop_end(W->Path)) &&
                         all_of(V->Path, [&](const ScheduleNode *N) {
                           return all_of(N->Axes, Agree);
                         });
      if (S.Statements[V->stmt()].depth() != Depth ||
          (!AreTogether && V < W && !V->Instances.is_disjoint(W->Instances)))
        return "a value in it outlives its pass through a body";
    }
  return nullptr;
}

static const char *checkStorage(const Scop &S, unsigned ArrayId,
                                const Storage &Place, ArrayRef<Visit> Visits,
                                const Threading *Team) {
  const Array &Temp = S.Arrays[ArrayId];
  SmallVector<const Visit *> Users;
  bool InTeam = false;
  for (const Visit &V : Visits)
    if (touches(S.Statements[V.stmt()], ArrayId)) {
      Users.push_back(&V);
      if (Place.Scope && !is_contained(V.Path, Place.Scope))
        return "it is used outside the node that reuses it";
      InTeam |=
          Team && any_of(V.Path, [&](auto *N) { return Team->sharingOf(*N); });
    }
  if (Temp.K != Array::Temporary || Place.Dims.size() != Temp.Depth ||
      (Place.Scope && (!Temp.Depth || Users.empty())))
    return "it is no temporary with copies for so many iterators";
  if (Place.InRegisters && (Place.Shared || !Temp.Extent.empty() ||
                            any_of(Place.Dims, [](const Storage::Copies &C) {
                              return C.K > Storage::Copies::PerLane;
                            })))
    return "it does not fit into registers";
  if (Place.Fleeting)
    return checkFleeting(S, Temp.Depth, Users);
  if (Place.Shared != (Team && !Team->isPrivate(Place) &&
                       (InTeam || Temp.isLiveOut() || !Place.InRegisters)))
    return Place.Shared ? "it cannot be shared" : "the threads must share it";
  if (Place.Rows && !Users.empty())
    if (const char *How = checkRows(S, ArrayId, Place, Users))
      return How;
  return Users.empty() || !Temp.Depth
             ? nullptr
             : checkCopies(S, Temp.Depth, Place, Users);
}

std::string findViolation(const Scop &S, ArrayRef<Dependence> Deps,
                          const Plan &P) {
  if (std::string Flaw = P.isOnGpu() ? "" : findFlaw(S, P); !Flaw.empty())
    return Flaw;
  if (!endsLoopsInTime(S, P))
    return "a loop that ends on data must stay whole, inside all loops that "
           "were around it, and have its flag in a register";
  const Threading *Team = P.team();
  std::vector<Visit> Visits;
  collect(S, *P.Root, {}, Visits);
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
  for (const auto &[Id, Place] : P.Temporaries)
    if (const char *How = checkStorage(S, Id, Place, Visits, Team))
      return "the storage of array " + std::to_string(Id) + " (" +
             S.Arrays[Id].Name + ") is wrong: " + How;
  std::vector<SmallVector<const Visit *, 1>> VisitsOf(S.Statements.size());
  for (const Visit &V : Visits)
    VisitsOf[V.stmt()].push_back(&V);
  classify(Visits, Team);
  // Everything that check() reads.
  std::set<
      std::tuple<const isl_map *, unsigned, unsigned, int, Dependence::Kind,
                 bool, bool, bool, bool, bool, const ScheduleNode *>>
      Passed;
  for (const Dependence &D : Deps) {
    const Storage *Place = D.ArrayId && P.Temporaries.count(*D.ArrayId)
                               ? &P.Temporaries.at(*D.ArrayId)
                               : nullptr;
    bool Private = Team && Place && Team->isPrivate(*Place);
    bool InMemory = !Place || !Place->InRegisters;
    const ScheduleNode *Folding = nullptr;
    for (const Kernel &K : P.Kernels)
      if (D.Accumulates && is_contained(K.Folds, D.Source) &&
          isFold(S.Statements[D.Source]))
        Folding = K.Root.get();
    for (const Visit *From : VisitsOf[D.Source])
      for (const Visit *To : VisitsOf[D.Sink]) {
        if (!Passed
                 .emplace(D.Pairs.get(), From->Class, To->Class,
                          (From < To) - (To < From), D.K, D.Accumulates,
                          D.Commutes, D.ArrayId.has_value(), Private, InMemory,
                          Folding)
                 .second)
          continue;
        if (const char *How =
                check(D, *From, *To, Team, Private, InMemory, Folding))
          return "the dependence from " + statementName(D.Source) + " to " +
                 statementName(D.Sink) + " is broken: " + How + " (it is " +
                 describe(S, D) + ")";
      }
  }
  return "";
}

} // namespace polyloom
