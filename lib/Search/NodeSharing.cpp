#include "NodeSharing.h"

#include "Search.h"
#include "polyloom/Model/Reductions.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// What a barrier costs, with the lines that change hands at it.
constexpr double BarrierCycles = 15000;
/// What a line costs that two threads write parts of, if their cores share no
/// cache.
constexpr double SharedLineCycles = 600;
/// The least bytes of a row in one box: with other loops in the node, and
/// without.
constexpr double RowRunBytes = 64, VectorRunBytes = 256;
/// A line stays with a thread for so many updates.
constexpr double UpdatesPerVisit = 8;
/// Boxes have at most so many axes. With more boxes than these, no team runs
/// short of them.
constexpr size_t MaxBoxAxes = 3;
constexpr double PlentyOfBoxes = 1000;
/// The slowdown where each thread packs the other operand for itself, and where
/// it streams a part of each row and not whole rows.
constexpr double RepackingSlowdown = 2, PartRowSlowdown = 1.5;
/// The steepest sides of a trapezoid, and what its ragged rows cost.
constexpr int64_t MaxSlope = 8;
constexpr double TrapezoidSlowdown = 1.1;
/// The share of the threads that a wavefront keeps busy; less where the outer
/// loop is not time, so that each thread streams only parts of rows. It takes
/// about so many barriers for each thread.
constexpr double WaveEfficiency = 0.6, StreamingWaveEfficiency = 0.3,
                 WavesPerThread = 10;

class NodeSharing {
public:
  NodeSharing(const CostModel &Cost, const ScheduleNode &Root,
              const ScheduleNode &N, const NodePath &Above,
              ArrayRef<Dependence> Open);
  /// The best of them, or else the first thread alone.
  TeamPlan best(bool OnlyBoxes);

private:
  double count(unsigned Dim) const;
  double executions() const;
  int64_t grain(unsigned Dim) const;
  bool isEven(unsigned Dim) const;
  bool isForward(const Axis &A);
  bool keepsTemporaries(ArrayRef<Axis> Axes);
  double sharedLines(const Axis &A) const;
  void offer(Sharing How, double Width, double Barriers);
  void offerBoxes(bool Reduces);
  void offerTileWaves();
  void offerWaves();
  void offerTrapezoids(const Axis &Time, const Axis &Rising);

  const CostModel &Cost;
  const Scop &S;
  const ScheduleNode &Root, &N;
  DependenceGraph Deps;
  Search Finder;
  Task T;
  unsigned Leader = 0;
  /// The leader's iterators that vary inside the node.
  SmallVector<unsigned, 4> Dims;
  double Size, Serial;
  TeamPlan Best;
};

NodeSharing::NodeSharing(const CostModel &Cost, const ScheduleNode &Root,
                         const ScheduleNode &N, const NodePath &Above,
                         ArrayRef<Dependence> Open)
    : Cost(Cost), S(Cost.S), Root(Root), N(N), Deps(Open),
      Finder(Cost, Deps, Candidate::Best), T{{}, Deps.all(), Above},
      Size(sizeForThreads(S)), Serial(Cost.estimate(N, {Size}, Above)),
      Best{Serial} {
  for (const ScheduleNode *Leaf : leavesOf(N))
    if (!is_contained(T.Stmts, Leaf->Stmt))
      T.Stmts.push_back(Leaf->Stmt);
  sort(T.Stmts);
  Leader = Finder.leaderOf(T).value_or(T.Stmts[0]);
  for (unsigned Dim = 0; Dim < S.Statements[Leader].depth(); ++Dim)
    if (T.freeDims(S, Leader) >> Dim & 1)
      Dims.push_back(Dim);
}

/// The values of the leader's iterator \p Dim in one execution of the node.
double NodeSharing::count(unsigned Dim) const {
  double Count = Cost.Infos[Leader].count(Dim, Size);
  for (const ScheduleNode *Outer : T.Above)
    if (Outer->Axes[0].At.at(Leader).Dim == Dim)
      Count = std::min(Count, double(Outer->Axes[0].Step));
  return Count;
}

double NodeSharing::executions() const {
  double Times = 1;
  for (unsigned Dim = 0; Dim < S.Statements[Leader].depth(); ++Dim)
    Times *= Cost.Infos[Leader].count(Dim, Size) / count(Dim);
  return Times;
}

/// Boxes should not cut register tiles, nor rows into short runs.
int64_t NodeSharing::grain(unsigned Dim) const {
  int64_t Grain = 1;
  std::function<void(const ScheduleNode &)> Visit = [&](const ScheduleNode &X) {
    for (const Axis &A : X.Axes)
      if (auto At = A.At.find(Leader); X.K == ScheduleNode::RegisterTile &&
                                       At != A.At.end() &&
                                       At->second.Dim == Dim)
        Grain = std::lcm(Grain, A.Step);
    if (X.K == ScheduleNode::Contraction && X.Stmt == Leader)
      Grain = std::lcm(Grain, Dim == X.Shape.Row      ? X.Shape.TileRows
                              : Dim == X.Shape.Column ? X.Shape.TileColumns
                                                      : 1);
    for (const ScheduleTree &Child : X.Children)
      Visit(*Child);
  };
  Visit(N);
  const AccessPattern &Written = Cost.Infos[Leader].Accesses.back();
  bool AlongRow =
      Dim == Dims.back() || (Written.Adjacent | Written.Interleaved) >> Dim & 1;
  if (AlongRow && !Cost.Rules.AllSizes)
    Grain = int64_t(
        alignTo(int64_t((Dims.size() > 1 ? RowRunBytes : VectorRunBytes) /
                        Written.Bytes),
                Grain));
  return std::max<int64_t>(Grain, 1);
}

bool NodeSharing::isEven(unsigned Dim) const {
  unsigned Free = T.freeDims(S, Leader);
  return none_of(Cost.Infos[Leader].Coupled, [&](const auto &Bound) {
    return Bound.Binds && Bound.Dims >> Dim & 1 &&
           popcount(Bound.Dims & Free) > 1;
  });
}

/// Updates that commute may run backwards in one thread, but not across two.
bool NodeSharing::isForward(const Axis &A) {
  return all_of(T.Open, [&](unsigned Id) {
    const Position &From = A.At.at(Deps[Id].Source),
                   &To = A.At.at(Deps[Id].Sink);
    return Deps.least(Id, From, To) >= From.Shift - To.Shift;
  });
}

/// Whether no value passes from box to box in a temporary that each thread has
/// for itself.
bool NodeSharing::keepsTemporaries(ArrayRef<Axis> Axes) {
  return all_of(T.Open, [&](unsigned Id) {
    std::optional<unsigned> ArrayId = Deps[Id].ArrayId;
    return !ArrayId || S.Arrays[*ArrayId].K != Array::Temporary ||
           all_of(Axes, [&](const Axis &A) { return Deps.isLevel(Id, A); }) ||
           !N.contains(
               storageOf(S, *ArrayId, Cost.Users[*ArrayId], Root).Scope);
  });
}

/// The lines on a cut across \p A that go back and forth in each execution.
double NodeSharing::sharedLines(const Axis &A) const {
  const AccessPattern &Written = Cost.Infos[Leader].Accesses.back();
  unsigned Cut = A.At.at(Leader).Dim.value();
  double Rows = 1, Updates = 1;
  for (unsigned Dim : Dims)
    if (Dim != Cut)
      (Written.Moves >> Dim & 1 ? Rows : Updates) *= count(Dim);
  for (const ScheduleNode *Leaf : leavesOf(N))
    if (Leaf->Stmt == Leader && Leaf->Within)
      Updates = std::min(Updates, double(Leaf->Within) / 2);
  // A line stays put for all updates if they run in a register.
  std::function<bool(const ScheduleNode &)> Holds = [&](const ScheduleNode &X) {
    return X.K == ScheduleNode::Contraction ||
           is_contained(X.Promoted, Leader) ||
           any_of(X.Children, [&](const ScheduleTree &C) { return Holds(*C); });
  };
  double Passes = Holds(N) ? 1 : std::ceil(Updates / UpdatesPerVisit);
  return Written.Adjacent >> Cut & 1 && Passes * executions() >= 2
             ? Rows * Passes
             : 0;
}

/// \p Width is how many threads it keeps busy.
void NodeSharing::offer(Sharing How, double Width, double Barriers) {
  Barriers *= executions();
  double Lines = How.K == Sharing::Boxes ? sharedLines(How.Axes[0]) : 0;
  double Cycles = Serial / std::min(Width, TypicalThreads) +
                  Barriers * (BarrierCycles + Lines * SharedLineCycles);
  // When forced, anything beats one thread.
  if (Cost.Rules.RequiresThreads)
    Cycles = Serial * Cycles / (Serial + Cycles);
  if (Cycles *
          (Best.Parts.empty() && !Cost.Rules.RequiresThreads ? TeamMargin : 1) <
      Best.Cycles)
    Best = {Cycles, {{&N, std::move(How), Serial, Barriers, Leader, T.Above}}};
}

void NodeSharing::offerBoxes(bool Reduces) {
  Sharing How{Sharing::Boxes};
  Task Rest = T;
  for (unsigned Stmt : Reduces ? ArrayRef(T.Stmts) : ArrayRef<unsigned>()) {
    const Statement &Update = S.Statements[Stmt];
    auto IsOwn = [&](unsigned Id) {
      return Deps[Id].ArrayId == Update.Write.ArrayId;
    };
    if (Cost.Infos[Stmt].Accesses.back().Moves & T.freeDims(S, Stmt) ||
        !isSelfContainedReduction(Update) ||
        count_if(leavesOf(N), [&](auto *X) { return X->Stmt == Stmt; }) > 1 ||
        any_of(T.Stmts, [&](unsigned Other) {
          return Other != Stmt &&
                 touches(S.Statements[Other], Update.Write.ArrayId);
        }))
      continue;
    How.Reductions.push_back(Stmt);
    erase_if(Rest.Open, IsOwn);
  }
  if (Reduces && How.Reductions.empty())
    return;

  // Further axes are cut only if the first turns out to be short.
  double Width = 1, Margin = 1;
  for (unsigned Dim : Dims) {
    bool Fixed = Cost.Infos[Leader].Counts[Dim].first == 0;
    if (How.Axes.size() == MaxBoxAxes ||
        (Width > PlentyOfBoxes && (Dim == Dims.back() || How.Axes.size() > 1)))
      break;
    std::optional<Axis> A = Finder.align(Rest, Leader, Dim);
    if (!A ||
        !all_of(Rest.Open, [&](unsigned Id) { return Deps.isLevel(Id, *A); }))
      continue;
    A->Step = grain(Dim);
    double Boxes = count(Dim) / double(A->Step);
    if (Boxes < 2 && (Fixed || !Cost.Rules.AllSizes))
      continue;
    for (const ScheduleNode *Leaf : leavesOf(N))
      if (Leaf->K == ScheduleNode::Contraction && Width < TypicalThreads)
        if (std::optional<unsigned> Own = A->At.at(Leaf->Stmt).Dim;
            Own == Leaf->Shape.Row || Own == Leaf->Shape.Column)
          Margin = RepackingSlowdown;
    if (How.Axes.empty() && Dims.size() > 1 && A->Step > 1 && N.isPlain() &&
        Cost.Infos[Leader].Accesses.back().Adjacent >> Dim & 1 &&
        N.Axes[0].At.at(Leader).Dim != Dim)
      Margin = PartRowSlowdown;
    if (Width < TypicalThreads)
      How.Even &= isEven(Dim);
    Width *= std::max(Boxes, 2.0);
    How.Axes.push_back(*A);
    if (Fixed && Width > PlentyOfBoxes)
      break;
  }
  if (!How.Axes.empty())
    offer(How, std::min(Width, TypicalThreads) / Margin, Reduces ? 2 : 1);
}

void NodeSharing::offerTrapezoids(const Axis &Time, const Axis &Rising) {
  unsigned Dim = Rising.At.at(Leader).Dim.value();
  for (int64_t Factor = 1; Factor <= MaxSlope; ++Factor) {
    Axis Falling = Rising;
    for (auto &[Stmt, P] : Falling.At) {
      P.Dim.reset();
      for (auto [Own, Step] : zip(P.Factors, Time.At.at(Stmt).Factors))
        Own = Factor * Step - Own;
    }
    if (!Finder.shift(T, Falling) || !isForward(Falling))
      continue;
    Sharing How{Sharing::Trapezoids, {Time, Rising, Falling}};
    double Strips = count(Dim) / double(std::max(Factor, Rising.Step));
    // A strip is at least twice as wide as its sides move in.
    double Steps =
        std::max(1.0, count(Dim) / TypicalThreads / 2 / double(Factor));
    if (How.slope() && keepsTemporaries(How.Axes))
      offer(How, std::min(Strips, TypicalThreads) / TrapezoidSlowdown,
            2 * std::ceil(count(Dims[0]) / Steps));
    return;
  }
}

/// A wavefront whose boxes are the steps of two loops over tiles.
void NodeSharing::offerTileWaves() {
  SmallVector<Axis, 3> Sides;
  for (const ScheduleNode *Loop = &N; Sides.size() < 2;
       Loop = Loop->Children[0].get()) {
    if (Loop->K != ScheduleNode::Loop || Loop->Axes[0].Step == 1 ||
        !isForward(Loop->Axes[0]))
      return;
    Sides.push_back(Loop->Axes[0]);
  }
  std::optional<unsigned> Dim = Sides[0].At.at(Leader).Dim;
  if (!Dim || Dim == Sides[1].At.at(Leader).Dim || !keepsTemporaries(Sides))
    return;
  double Tiles = count(*Dim) / double(Sides[0].Step);
  offer({Sharing::Wavefront, Sides, /*Even=*/true},
        std::min(Tiles, TypicalThreads) * WaveEfficiency, 2 * Tiles);
}

void NodeSharing::offerWaves() {
  if (Dims.size() < 2)
    return;
  // Small boxes would cost a panel or a contraction more than threads gain.
  if (any_of(leavesOf(N), [](const ScheduleNode *Leaf) {
        return Leaf->Instances || Leaf->K == ScheduleNode::Contraction;
      }))
    return offerTileWaves();
  std::optional<Axis> Outer = Finder.align(T, Leader, Dims[0]);
  std::optional<Axis> Inner =
      Outer ? Finder.alignSkewed(T, Leader, Dims[1], *Outer) : std::nullopt;
  if (!Outer || !Inner || !isForward(*Outer) || !isForward(*Inner))
    return;
  Outer->Step = grain(Dims[0]);
  Inner->Step = grain(Dims[1]);
  bool Revisits = all_of(Cost.Infos[Leader].Accesses.back().Factors,
                         [&](const auto &Row) { return Row[Dims[0]] == 0; });
  if (Revisits || Cost.Rules.RequiresThreads)
    offerTrapezoids(*Outer, *Inner);
  double Boxes = std::min(count(Dims[0]) / double(Outer->Step),
                          count(Dims[1]) / double(Inner->Step));
  if (keepsTemporaries({*Outer, *Inner}))
    offer({Sharing::Wavefront, {*Outer, *Inner}, false},
          std::min(Boxes, TypicalThreads) * (Revisits || Dims.size() > 2
                                                 ? WaveEfficiency
                                                 : StreamingWaveEfficiency),
          WavesPerThread * TypicalThreads);
}

TeamPlan NodeSharing::best(bool OnlyBoxes) {
  if (Dims.empty())
    return Best;
  if (N.K == ScheduleNode::Contraction) {
    const ScheduleNode::Product &P = N.Shape;
    offer({Sharing::Product, {}, isEven(P.Row) && isEven(P.Column)},
          TypicalThreads, 2 * std::ceil(count(P.Depth) / double(P.BlockDepth)));
    return Best;
  }
  offerBoxes(false);
  if (Best.Parts.empty())
    offerBoxes(true);
  if (Best.Parts.empty() && !OnlyBoxes)
    offerWaves();
  return Best;
}

TeamPlan shareNode(const CostModel &Cost, const ScheduleNode &Root,
                   const ScheduleNode &N, const NodePath &Above,
                   ArrayRef<Dependence> Open, bool OnlyBoxes) {
  return NodeSharing(Cost, Root, N, Above, Open).best(OnlyBoxes);
}

} // namespace polyloom
