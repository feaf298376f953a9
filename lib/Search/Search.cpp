#include "Search.h"

#include "Fates.h"

using namespace llvm;

namespace polyloom {

/// Counted in leaves priced.
constexpr int64_t MaxEffort = 12000;
/// A loop of more iterations is marked as long.
constexpr double LongLoop = 24;
/// Nothing else comes near a contraction whose loops are all longer than this.
constexpr double LongContraction = 100;
/// Far from the innermost loop, only so many loops are worth exchanging.
constexpr unsigned FarInterchanges = 2;

unsigned Task::freeDims(const Scop &S, unsigned Stmt) const {
  unsigned Free = (1U << S.Statements[Stmt].depth()) - 1;
  for (const ScheduleNode *N : Above)
    for (const Axis &A : N->Axes)
      if (std::optional<unsigned> Dim = A.At.at(Stmt).Dim;
          Dim && (A.Step == 1 || N->K == ScheduleNode::RegisterTile))
        Free &= ~(1U << *Dim);
  return Free;
}

const ScheduleNode *Task::registerTile() const {
  const auto *Found = find_if(Above, [](const ScheduleNode *N) {
    return N->K == ScheduleNode::RegisterTile;
  });
  return Found == Above.end() ? nullptr : *Found;
}

int64_t Task::tileSide(unsigned Stmt, unsigned Dim) const {
  for (const ScheduleNode *N : reverse(Above))
    if (N->Axes[0].Step > 1 && N->Axes[0].At.at(Stmt).Dim == Dim)
      return N->Axes[0].Step;
  return 0;
}

unsigned Task::level() const {
  unsigned Count = 0;
  for (const ScheduleNode *N : Above)
    Count += N->Axes.size();
  return Count;
}

Search::Search(const CostModel &Cost, DependenceGraph &Deps, Candidate Family,
               Trace *Log)
    : Cost(Cost), S(Cost.S), M(Cost.M), Rules(Cost.Rules), Deps(Deps),
      Demands(S, Deps, Rules), Family(Family), Log(Log), Typical{Cost.Size},
      Fates(fatesOf(S, Deps)), Effort(MaxEffort) {}

Task Search::whole() const {
  return {to_vector(seq<unsigned>(S.Statements.size())), Deps.all()};
}

Task Search::subset(const Task &T, ArrayRef<unsigned> Stmts) const {
  Task Part = T;
  Part.Stmts.assign(Stmts.begin(), Stmts.end());
  sort(Part.Stmts);
  Part.Open = Deps.among(T.Open, Stmts);
  return Part;
}

Task Search::subset(const Task &T, const ScheduleNode &Part) const {
  return subset(T, to_vector(map_range(leavesOf(Part),
                                       std::mem_fn(&ScheduleNode::Stmt))));
}

std::vector<SmallVector<unsigned>> Search::componentsOf(const Task &T) const {
  std::vector<unsigned> Shared = Fates;
  // Inside all of their loops, statements only need an order.
  for (unsigned Stmt : T.Stmts)
    if (!T.freeDims(S, Stmt))
      Shared[Stmt] = Fates.size() + Stmt;
  return Deps.components(T.Open, T.Stmts, Shared);
}

double Search::price(const Task &T, const ScheduleTree &Tree) {
  Effort -= T.Stmts.size();
  return Tree && Demands.unmetBy(*Tree, T.Above).empty()
             ? Cost.estimate(*Tree, Typical, T.Above)
             : HUGE_VAL;
}

void Search::offer(Choice &C, const Task &T, const ScheduleTree &Tree,
                   double Margin, Preference Rank) {
  if (Log && Tree)
    Log->add("part", S, Tree, Cost.features(*Tree, Typical, T.Above), T.Stmts);
  double Price = price(T, Tree) * Margin;
  if (Price < HUGE_VAL && (Rank == C.Rank ? Price < C.Cost : Rank > C.Rank))
    C = {Tree, Price, Rank};
}

ScheduleTree Search::leafOf(const Task &T, unsigned Stmt) const {
  auto Part = T.Parts.find(Stmt);
  return Part == T.Parts.end() ? ScheduleNode::leaf(Stmt) : Part->second;
}

ScheduleTree Search::nest(const Task &T, ScheduleNode N, Completion Complete) {
  Task Inner = T;
  Inner.Above.push_back(&N);
  if (N.K == ScheduleNode::Loop && N.Axes[0].Step == 1)
    Inner.Open = Deps.within(T.Open, N.Axes[0]);
  ScheduleTree Body = Complete(Inner);
  if (!Body)
    return nullptr;
  N.Children = {Body};
  if (!N.isPlain())
    N.Promoted.clear();
  return std::make_shared<ScheduleNode>(std::move(N));
}

/// A cell stays in a register during a loop if one statement keeps updating it
/// and nothing else touches it.
void Search::promote(const Task &T, ScheduleNode &Loop) {
  const ScheduleNode *Tile = T.registerTile();
  for (unsigned Stmt : T.Stmts) {
    const Statement &Candidate = S.Statements[Stmt];
    const Array &Target = S.Arrays[Candidate.Write.ArrayId];
    // A position such as i + j fixes j only as long as i stands still.
    unsigned Free = T.freeDims(S, Stmt);
    for (const ScheduleNode *Outer : reverse(T.Above))
      if (const Position &P = Outer->Axes[0].At.at(Stmt); P.Dim)
        for (auto [Dim, Factor] : enumerate(P.Factors))
          if (Factor && Free >> Dim & 1 && Outer->Axes[0].Step == 1)
            Free |= 1U << *P.Dim;
    if (Candidate.Guard || Candidate.hasBorderCases() || Target.Indirect ||
        !Loop.Axes[0].At.at(Stmt).Dim ||
        Cost.Infos[Stmt].Accesses.back().Moves & Free)
      continue;
    bool Accumulates = false, Alone = true;
    for (unsigned Id : T.Open) {
      const Dependence &D = Deps[Id];
      if (D.ArrayId != Candidate.Write.ArrayId ||
          (D.Source != Stmt && D.Sink != Stmt))
        continue;
      Accumulates |= D.Accumulates;
      Alone &= D.Accumulates && (!Tile || all_of(Tile->Axes, [&](auto &A) {
                 return Deps.isLevel(Id, A);
               }));
    }
    if (Accumulates && Alone)
      Loop.Promoted.push_back(Stmt);
  }
}

ScheduleTree Search::loop(const Task &T, const Axis &A, Completion Complete) {
  ScheduleNode N{ScheduleNode::Loop, {}, {A}};
  N.Parallel = all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); });
  N.Long = any_of(A.At, [&](const auto &Entry) {
    auto &[Stmt, P] = Entry;
    return P.Dim && Cost.Infos[Stmt].count(*P.Dim, Typical.Size) > LongLoop;
  });
  if (A.Step == 1)
    promote(T, N);
  return nest(T, N, Complete);
}

ScheduleTree Search::annotate(const Task &T, const ScheduleTree &Tree) {
  if (Tree->K == ScheduleNode::Loop)
    return loop(T, Tree->Axes[0], [&](const Task &Inner) {
      return annotate(Inner, Tree->Children[0]);
    });
  if (Tree->K != ScheduleNode::Sequence)
    return Tree;
  std::vector<ScheduleTree> Children;
  for (const ScheduleTree &Child : Tree->Children)
    Children.push_back(annotate(subset(T, *Child), Child));
  return ScheduleNode::sequence(Children);
}

ScheduleTree Search::annotate(const ScheduleTree &Tree) {
  return annotate(whole(), Tree);
}

/// The statement with the most loops left, and then the most instances.
std::optional<unsigned> Search::leaderOf(const Task &T) const {
  std::optional<unsigned> Leader;
  std::pair<int, double> Best{0, HUGE_VAL};
  for (unsigned Stmt : T.Stmts) {
    std::pair<int, double> Rank{popcount(T.freeDims(S, Stmt)), 1};
    for (unsigned Dim = 0; Dim < S.Statements[Stmt].depth(); ++Dim)
      Rank.second *= Cost.Infos[Stmt].count(Dim, Typical.Size);
    if (Rank > Best)
      std::tie(Leader, Best) = std::tie(Stmt, Rank);
  }
  return Leader;
}

/// Whether separating \p A from \p B would put a temporary into memory.
bool Search::sharesCopies(const Task &T, ArrayRef<unsigned> A,
                          ArrayRef<unsigned> B) const {
  for (unsigned X : A)
    for (const AccessPattern &Use : Cost.Infos[X].Accesses)
      if (T.freeDims(S, X) & ((1U << S.Arrays[Use.ArrayId].Depth) - 1) &&
          any_of(Cost.Users[Use.ArrayId],
                 [&](unsigned Y) { return is_contained(B, Y); }))
        return true;
  return false;
}

/// Fuses as much as the source does, and takes its loops in their order.
ScheduleTree Search::inSourceOrder(const Task &T) {
  auto Nested = [&](const Task &Group) -> ScheduleTree {
    std::optional<unsigned> Leader = leaderOf(Group);
    if (!Leader)
      return Group.Stmts.size() == 1 ? leafOf(Group, Group.Stmts[0]) : nullptr;
    const ScheduleNode *Tile = Group.registerTile();
    for (unsigned Dim = 0; Dim < S.Statements[*Leader].depth(); ++Dim)
      if (Group.freeDims(S, *Leader) >> Dim & 1)
        if (std::optional<Axis> A =
                Tile ? alignSkewed(Group, *Leader, Dim, Tile->Axes[0])
                     : align(Group, *Leader, Dim))
          return loop(Group, *A,
                      [&](const Task &Inner) { return inSourceOrder(Inner); });
    return nullptr;
  };
  auto NextLoop = [&](unsigned Stmt) -> std::optional<unsigned> {
    unsigned Free = T.freeDims(S, Stmt);
    if (!Free)
      return std::nullopt;
    return S.Statements[Stmt].Loops[countr_zero(Free)];
  };

  std::vector<ScheduleTree> Children;
  std::vector<SmallVector<unsigned>> Groups = componentsOf(T);
  for (ArrayRef Rest(Groups); !Rest.empty();) {
    std::optional<unsigned> Shared = NextLoop(Rest[0][0]);
    size_t Count = 1;
    SmallVector<unsigned> Stmts = Rest[0];
    while (Shared && Count < Rest.size() && NextLoop(Rest[Count][0]) == Shared)
      Stmts.append(Rest[Count++]);
    ScheduleTree Child = !Shared && Stmts.size() == 1
                             ? leafOf(T, Stmts[0])
                             : Nested(subset(T, Stmts));
    if (!Child && Count > 1)
      Child = Nested(subset(T, Rest[(Count = 1) - 1]));
    if (!Child)
      return nullptr;
    Children.push_back(Child);
    Rest = Rest.drop_front(Count);
  }
  return ScheduleNode::sequence(Children);
}

/// The best schedule that has all statements under one outermost node.
ScheduleTree Search::together(const Task &T) {
  std::optional<unsigned> Leader = leaderOf(T);
  if (!Leader)
    return T.Stmts.size() == 1 ? leafOf(T, T.Stmts[0]) : nullptr;
  if (Effort < 0)
    return inSourceOrder(T);

  // Only the innermost level above is remembered in its place.
  std::vector<int64_t> Key(T.Open.begin(), T.Open.end());
  Key.insert(Key.end(), {-1, T.Panel, T.Tiled});
  for (unsigned Stmt : T.Stmts) {
    Key.insert(Key.end(), {Stmt, T.freeDims(S, Stmt)});
    for (const ScheduleNode *N : T.Above)
      if (N->Axes[0].Step > 1 || N == T.Above.back())
        Key.insert(Key.end(),
                   {N->Axes[0].Step, N->Axes[0].At.at(Stmt).Dim.value_or(-1)});
  }
  if (auto Found = Known.find(Key); Found != Known.end() && T.Parts.empty())
    return Found->second;

  Choice C;
  // The source's own tiles keep their place, as does a loop that ends on data.
  if (unsigned Free = T.freeDims(S, *Leader);
      Cost.Infos[*Leader].TileLoops & Free ||
      endingDims(S, S.Statements[*Leader]) >> countr_zero(Free) & 1) {
    std::optional<Axis> A = align(T, *Leader, countr_zero(Free));
    return A ? loop(T, *A, [&](const Task &Inner) { return best(Inner); })
             : nullptr;
  }
  SmallVector<Axis, 4> Axes;
  for (unsigned Dim = 0; Dim < S.Statements[*Leader].depth(); ++Dim)
    if (T.freeDims(S, *Leader) >> Dim & 1)
      if (std::optional<Axis> A = align(T, *Leader, Dim))
        Axes.push_back(*A);
  if (Rules.AllowsRegisterTiles)
    offerContractions(C, T);
  bool Settled =
      C.Best && all_of(seq(S.Statements[*Leader].depth()), [&](unsigned Dim) {
        return Cost.Infos[*Leader].count(Dim, Typical.Size) > LongContraction;
      });
  if (!Settled) {
    if (Rules.AllowsRegisterTiles) {
      offerRegisterTiles(C, T, Axes);
      offerInnerLanes(C, T, Axes);
      offerWavefronts(C, T, Axes);
    }
    unsigned Depth = popcount(T.freeDims(S, *Leader));
    for (const Axis &A : ArrayRef(Axes).take_front(
             Depth > ShallowDepth ? FarInterchanges : ShallowDepth))
      offer(C, T,
            withOwnLanes(
                T, loop(T, A, [&](const Task &Inner) { return best(Inner); })),
            &A == Axes.begin() ? 1 : InterchangeMargin);
    if (Rules.AllowsTiles &&
        (S.Statements[*Leader].depth() <= ShallowDepth ||
         Depth >= ShallowDepth || !Rules.TileSizes.empty())) {
      for (const Axis &A : Axes)
        offerPanels(C, T, A);
      offerSquares(C, T, Axes);
      offerTiles(C, T, *Leader, Axes);
    }
  }
  if (T.Parts.empty())
    Known[Key] = C.Best;
  return C.Best;
}

/// Schedules each of \p Groups with \p Plan, and joins neighbours where that
/// is cheaper.
ScheduleTree Search::fuse(const Task &T, ArrayRef<SmallVector<unsigned>> Groups,
                          Completion Plan) {
  struct Run {
    SmallVector<unsigned> Stmts;
    ScheduleTree Tree;
  };
  std::vector<Run> Runs;
  auto Sequence = [](ArrayRef<Run> Parts) -> ScheduleTree {
    std::vector<ScheduleTree> Trees;
    for (const Run &R : Parts)
      Trees.push_back(R.Tree);
    return ScheduleNode::sequence(Trees);
  };
  auto Deep = [&](const Run &R) { return leaderOf(subset(T, R.Stmts)); };
  auto TryJoin = [&](size_t Count) {
    ArrayRef<Run> Tail = ArrayRef(Runs).take_back(Count);
    SmallVector<unsigned> Stmts;
    bool Shares = false;
    for (const Run &R : Tail) {
      for (unsigned Stmt : Tail.back().Stmts)
        for (const AccessPattern &Use : Cost.Infos[Stmt].Accesses)
          Shares |= any_of(Stmts, [&](unsigned Other) {
            return touches(S.Statements[Other], Use.ArrayId) ||
                   S.commonDepth(Stmt, Other) == S.Statements[Stmt].depth();
          });
      Stmts.append(R.Stmts);
    }
    // In a tile the data is close already, and long bodies only spill.
    bool Needless = T.Tiled &&
                    all_of(Stmts,
                           [&](unsigned Stmt) {
                             return popcount(T.freeDims(S, Stmt)) == 1 &&
                                    S.Statements[Stmt].depth() > 2;
                           }) &&
                    any_of(T.Above, [&](const ScheduleNode *N) {
                      return !N->Axes[0].At.at(Stmts[0]).isPlain();
                    });
    if (!Shares || Needless || !Deep(Tail.front()) || !Deep(Tail.back()) ||
        Family == Candidate::Distributed)
      return false;
    Task Both = subset(T, Stmts);
    ScheduleTree Joined = together(Both);
    if (!Joined || (Family != Candidate::Fused &&
                    price(Both, Joined) >= price(Both, Sequence(Tail))))
      return false;
    Runs.resize(Runs.size() - Count);
    Runs.push_back({Stmts, Joined});
    return true;
  };
  for (const SmallVector<unsigned> &Group : Groups) {
    Runs.push_back({Group, Plan(subset(T, Group))});
    if (!Runs.back().Tree)
      return nullptr;
    while (Runs.size() > 1 && TryJoin(2))
      continue;
  }
  if (Runs.size() > 2)
    TryJoin(Runs.size());
  return Sequence(Runs);
}

/// The best schedule that starts from separate components.
ScheduleTree Search::apart(const Task &T) {
  return fuse(T, componentsOf(T),
              [&](const Task &Part) { return together(Part); });
}

ScheduleTree Search::best(const Task &T) {
  if (Effort < 0 || !leaderOf(T))
    return inSourceOrder(T);
  std::vector<SmallVector<unsigned>> Components = componentsOf(T);

  // Components that pass temporaries to each other are decided on as a whole.
  std::vector<SmallVector<unsigned>> Clusters;
  for (const SmallVector<unsigned> &Component : Components) {
    auto First = find_if(Clusters, [&](const SmallVector<unsigned> &Earlier) {
      return sharesCopies(T, Earlier, Component);
    });
    size_t Index = First - Clusters.begin();
    Clusters.push_back(Component);
    for (const SmallVector<unsigned> &Later : drop_begin(Clusters, Index + 1))
      Clusters[Index].append(Later);
    Clusters.resize(Index + 1);
  }
  return fuse(T, Clusters, [&](const Task &Cluster) {
    if (componentsOf(Cluster).size() == 1)
      return together(Cluster);
    Choice C;
    offer(C, Cluster, together(Cluster));
    offer(C, Cluster, apart(Cluster), FissionMargin,
          Family == Candidate::Distributed ? Preference::Family
                                           : Preference::None);
    return C.Best;
  });
}

ScheduleTree Search::run() { return best(whole()); }

} // namespace polyloom
