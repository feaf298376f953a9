#include "Planner.h"

#include "SweepFusion.h"

using namespace llvm;

namespace polyloom {

/// How much slower a kernel may be than two, if those would have to pass
/// scalars through memory, whose size nothing bounds.
constexpr double ExpansionPenalty = 8;
/// The threads of a wavefront are uneven, and do not touch neighbouring cells.
constexpr double WavefrontSlowdown = 2;
/// A grid has two axes, which with time make the most that a wavefront sums.
constexpr size_t MaxWavefrontAxes = 3;
/// The most kernels that are tried as one pipeline.
constexpr size_t MaxPipeline = 8;
/// The host's pace in a serial loop.
constexpr StatementTime OnTheHost = {1.5e-9, 1};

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

/// \p Plain as one kernel of sweeps, if it is that. \p OverTime says that its
/// root is a loop on the host.
GpuPlanner::Subplan GpuPlanner::fused(const Subplan &Plain, bool OverTime) {
  std::optional<FusedKernel> Found =
      Plain.Tree && Cost.Rules.AllowsTiles && !endsOnData(S)
          ? fuseSweeps(S, Plain.Kernels,
                       OverTime ? &Plain.Tree->Axes[0] : nullptr)
          : std::nullopt;
  if (!Found)
    return {};
  Kernel &K = Found->K;
  K.Body = (K.Root = Plain.Tree).get();
  for (const Kernel &Part : Plain.Kernels)
    K.Times.insert(Part.Times.begin(), Part.Times.end());
  for (StatementTime &Pace : make_second_range(K.Times))
    Pace.Seconds *= Found->Share;
  double Launches = Plain.Launches / double(Plain.Kernels.size()) /
                    double(K.Fused.value().Steps);
  return {K.Root,
          {K},
          (Plain.Seconds - Plain.Launches * LaunchSeconds) * Found->Share +
              Launches * LaunchSeconds,
          Launches};
}

/// A child that is a sequence is a kernel, and must not be flattened.
static GpuPlanner::Subplan inTurn(ArrayRef<GpuPlanner::Subplan> Parts) {
  if (Parts.size() == 1)
    return Parts[0];
  auto Node = std::make_shared<ScheduleNode>();
  Node->K = ScheduleNode::Sequence;
  GpuPlanner::Subplan All{Node, {}, 0};
  for (const GpuPlanner::Subplan &Part : Parts) {
    Node->Children.push_back(Part.Tree);
    append_range(All.Kernels, Part.Kernels);
    All.Seconds += Part.Seconds;
    All.Launches += Part.Launches;
  }
  return All;
}

void GpuPlanner::fuseNeighbours(std::vector<Subplan> &Parts) {
  for (size_t First = 0; First < Parts.size(); ++First)
    for (size_t Count = std::min(Parts.size() - First, MaxPipeline); Count > 1;
         --Count) {
      Subplan Plain = inTurn(ArrayRef(Parts).slice(First, Count));
      if (Subplan One = fused(Plain, false); One.Seconds < Plain.Seconds) {
        auto Start = Parts.begin() + ptrdiff_t(First);
        *Start = One;
        Parts.erase(Start + 1, Start + ptrdiff_t(Count));
        break;
      }
    }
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
    if (!Settled()) {
      Subplan Steps = hostLoop(T, A);
      Offer(Steps);
      if (T.Above.empty())
        Offer(fused(Steps, true));
    }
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
  std::vector<Subplan> Parts;
  for (const Run &R : Runs)
    Parts.push_back(R.P);
  if (T.Above.empty())
    fuseNeighbours(Parts);
  return inTurn(Parts);
}

/// One thread of a GPU is far slower than the host, which so takes the serial
/// loops at the end, such as an ordered sum of terms.
GpuPlanner::Subplan GpuPlanner::run() {
  Subplan All = sequence(Finder.whole());
  auto Last = All.Kernels.rbegin();
  for (auto K = Last;
       K != All.Kernels.rend() && K->Around.empty() && !K->worksInBlocks(); ++K)
    if (any_of(make_first_range(K->Times),
               [&](unsigned Stmt) { return S.Statements[Stmt].depth(); }))
      Last = K + 1;
  for (Kernel &K : make_range(All.Kernels.rbegin(), Last)) {
    K.OnHost = true;
    for (auto &[Stmt, Pace] : K.Times) {
      All.Seconds -= volume(Stmt) * (Pace.Seconds - OnTheHost.Seconds);
      Pace = OnTheHost;
    }
  }
  return All;
}

} // namespace polyloom
