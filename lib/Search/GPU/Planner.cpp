#include "Planner.h"

using namespace llvm;

namespace polyloom {

/// How much slower a kernel may be than two, if those would have to pass
/// scalars through memory, whose size nothing bounds.
constexpr double ExpansionPenalty = 8;
/// The threads of a wavefront are uneven, and do not touch neighbouring cells.
constexpr double WavefrontSlowdown = 2;
/// A grid has two axes, which with time make the most that a wavefront sums.
constexpr size_t MaxWavefrontAxes = 3;

GpuPlanner::GpuPlanner(const CostModel &Cost, DependenceGraph &Deps)
    : Cost(Cost), S(Cost.S), Deps(Deps), Finder(Cost, Deps, Candidate::Best),
      Size(typicalSize(S)) {
  for (unsigned Stmt = 0; Stmt < S.Statements.size(); ++Stmt)
    if (volume(Stmt) > volume(Main))
      Main = Stmt;
}

double GpuPlanner::volume(unsigned Stmt, unsigned Dims) const {
  double Product = 1;
  for (unsigned Dim = 0; Dim < S.Statements[Stmt].depth(); ++Dim)
    if (Dims >> Dim & 1)
      Product *= Cost.Infos[Stmt].count(Dim, Size);
  return Product;
}

SmallVector<Axis, 4> GpuPlanner::axesOf(const Task &T) {
  SmallVector<Axis, 4> Axes;
  std::optional<unsigned> Leader = Finder.leaderOf(T);
  for (unsigned Dim = 0; Leader && Dim < S.Statements[*Leader].depth(); ++Dim)
    if (T.freeDims(S, *Leader) >> Dim & 1)
      if (std::optional<Axis> A = Finder.align(T, *Leader, Dim))
        Axes.push_back(*A);
  return Axes;
}

/// No dependence runs backwards along any axis of a permutable band. So one
/// that stays within a position of their sum stays within a position of each.
SmallVector<Axis, 2> GpuPlanner::wavefronts(const Task &T, const Axis &Outer) {
  unsigned Leader = Finder.leaderOf(T).value();
  SmallVector<Axis, 4> Band = {Outer};
  SmallVector<Axis, 2> Sums;
  for (unsigned Dim = Outer.At.at(Leader).Dim.value() + 1;
       Dim < S.Statements[Leader].depth() && Band.size() < MaxWavefrontAxes;
       ++Dim) {
    std::optional<Axis> Next = T.freeDims(S, Leader) >> Dim & 1
                                   ? Finder.alignSkewed(T, Leader, Dim, Band)
                                   : std::nullopt;
    if (!Next)
      continue;
    Axis &Sum = Sums.emplace_back(*Next);
    for (auto &[Stmt, P] : Sum.At)
      for (const Axis &Other : Band) {
        P.Shift += Other.At.at(Stmt).Shift;
        for (auto [Total, Factor] : zip(P.Factors, Other.At.at(Stmt).Factors))
          Total += Factor;
      }
    Band.push_back(*Next);
  }
  return Sums;
}

GpuPlanner::Subplan GpuPlanner::hostLoop(const Task &T, const Axis &A) {
  Subplan Inside;
  ScheduleTree Loop = Finder.loop(
      T, A, [&](const Task &Inner) { return (Inside = sequence(Inner)).Tree; });
  Inside.Tree = Loop;
  for (Kernel &K : Inside.Kernels) {
    K.Around.insert(K.Around.begin(), &Loop->Axes[0]);
    ++K.HostLoops;
  }
  return Inside;
}

GpuPlanner::Subplan GpuPlanner::component(const Task &T) {
  Subplan Best = threads(T);
  auto Offer = [&](Subplan P) {
    if (P.Seconds < Best.Seconds)
      Best = std::move(P);
  };
  Offer(contraction(T));
  auto Settled = [&] {
    return Best.Tree &&
           (Effort < 0 || all_of(
                              Best.Kernels,
                              [&](const Kernel &K) {
                                return K.HostLoops == 0 &&
                                       all_of(K.Times, [&](const auto &Of) {
                                         return volume(Of.first,
                                                       Of.second.Spread) >=
                                                Of.second.Threads;
                                       });
                              }));
  };
  if (Settled())
    return Best;
  SmallVector<Axis, 4> Serial = axesOf(T);
  erase_if(Serial, [&](const Axis &A) {
    return all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); });
  });
  for (const Axis &A : Serial)
    if (!Settled())
      Offer(hostLoop(T, A));
  if (!Serial.empty() && !Settled())
    for (const Axis &A : wavefronts(T, Serial[0])) {
      Subplan Front = hostLoop(T, A);
      Front.Seconds *= WavefrontSlowdown;
      Offer(Front);
    }
  return Best;
}

GpuPlanner::Subplan GpuPlanner::sequence(const Task &T) {
  struct Run {
    SmallVector<unsigned> Stmts;
    Subplan P;
  };
  std::vector<Run> Runs;
  auto TryJoin = [&] {
    Run &First = Runs.end()[-2], &Second = Runs.back();
    bool Shares = Finder.sharesCopies(T, First.Stmts, Second.Stmts);
    // The loops of strangers may lie far apart, with idle threads between.
    bool Related = S.commonDepth(First.Stmts.back(), Second.Stmts[0]) > 0 ||
                   S.Statements[First.Stmts.back()].depth() == 0;
    if (!Related && !Shares)
      return false;
    Task Both = Finder.subset(
        T, to_vector(concat<unsigned>(First.Stmts, Second.Stmts)));
    Subplan Joined = threads(Both);
    if (Joined.Seconds >=
        (First.P.Seconds + Second.P.Seconds) * (Shares ? ExpansionPenalty : 1))
      return false;
    First = {Both.Stmts, Joined};
    Runs.pop_back();
    return true;
  };
  for (const SmallVector<unsigned> &Stmts : Deps.components(T.Open, T.Stmts)) {
    Runs.push_back({Stmts, component(Finder.subset(T, Stmts))});
    if (!Runs.back().P.Tree)
      return {};
    while (Runs.size() > 1 && TryJoin())
      continue;
  }
  if (Runs.size() == 1)
    return Runs[0].P;

  // A child that is a sequence is a kernel, and must not be flattened.
  auto Node = std::make_shared<ScheduleNode>();
  Node->K = ScheduleNode::Sequence;
  Subplan All{Node, {}, 0};
  for (const Run &R : Runs) {
    Node->Children.push_back(R.P.Tree);
    append_range(All.Kernels, R.P.Kernels);
    All.Seconds += R.P.Seconds;
  }
  return All;
}

} // namespace polyloom
