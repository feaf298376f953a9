#include "Threads.h"

#include "NodeSharing.h"
#include "Search.h"
#include "polyloom/Model/Sizes.h"
#include "polyloom/Plan/Legality.h"
#include "polyloom/Search/Scheduler.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// The least work for which a team is started, and the least for each thread
/// between two barriers.
constexpr double TeamCycles = 200000, ThreadCycles = 10000;
/// The length of a vector: in a single loop, and in a nest.
constexpr double LongVector = 1000000, NestedVector = 50000;
/// A node within this factor of a perfect speed-up is not looked into, and the
/// nodes inside must beat it by the margin.
constexpr double NearlyIdeal = 1.05, InnerMargin = 1.1;
/// Inside a loop, the first thread fetches what it works on from the others,
/// and takes so much longer alone.
constexpr double FetchSlowdown = 2;
/// A team must take at most this share of the serial time, and its threads are
/// taken to be so much slower than one alone.
constexpr double TeamShare = 0.9, ThreadSlowdown = 1.3;
/// A slower order reads more memory, which threads make up for only in part:
/// it takes so many for each time that it is slower. Two do for an equal one.
constexpr double ThreadsPerSlowdown = 1.95;
/// No further schedule is tried within this factor of a perfect speed-up.
constexpr double GoodEnough = 2.5;
/// These only keep numbers finite: a volume, and a share of the serial time.
constexpr double MaxTeamVolume = 1e9, LeastShareLeft = 1e-3;

namespace {
struct ThreadPlan {
  Threading Team;
  /// The estimated time with the typical team.
  double Cycles;
  /// The time of what the first thread does alone, and the serial time of the
  /// rest.
  double Alone = 0, Shared = 0;
  /// The sizes at which a team pays.
  SizeTest Sizes;
};
} // namespace

double sizeForThreads(const Scop &S) {
  // Where all data is in vectors, those tend to be long.
  if (any_of(S.Arrays, [](const Array &A) {
        return A.Strides.size() > 1U + (A.K == Array::Alternating);
      }))
    return typicalSize(S);
  return any_of(S.Statements, [](auto &Stmt) { return Stmt.depth() > 1; })
             ? NestedVector
             : LongVector;
}

/// Those of \p Deps whose ends \p Keep leaves some pairs of.
static std::vector<Dependence> narrowed(
    ArrayRef<Dependence> Deps,
    function_ref<std::optional<isl::set>(unsigned, const isl::space &)> Keep) {
  std::vector<Dependence> Left;
  for (Dependence D : Deps) {
    std::optional<isl::set> From = Keep(D.Source, D.Pairs.space().domain());
    std::optional<isl::set> To = Keep(D.Sink, D.Pairs.space().range());
    if (!From || !To)
      continue;
    D.Pairs = D.Pairs.intersect_domain(*From).intersect_range(*To);
    if (!D.Pairs.is_empty())
      Left.push_back(D);
  }
  return Left;
}

/// The instances of \p Stmt below \p N, or more where those depend on origins
/// that only \p Levels more axes would fix.
static std::optional<isl::set> instancesBelow(const ScheduleNode &N,
                                              unsigned Stmt, unsigned Levels,
                                              const isl::space &Space) {
  std::optional<isl::set> All;
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    if (Leaf->Stmt != Stmt)
      continue;
    isl::set Some =
        withoutOrigins(Leaf->Instances.value_or(Space.universe_set()), Levels);
    All = All ? All->unite(Some).coalesce() : Some;
  }
  return All;
}

static TeamPlan planBelow(const CostModel &Cost, const ScheduleNode &Root,
                          const ScheduleNode &N, NodePath Above, bool OnlyBoxes,
                          ArrayRef<Dependence> Open) {
  unsigned Level = Above.size();
  if (N.K == ScheduleNode::Sequence) {
    TeamPlan All{0};
    for (const ScheduleTree &Child : N.Children) {
      TeamPlan Part =
          planBelow(Cost, Root, *Child, Above, OnlyBoxes,
                    narrowed(Open, [&](unsigned Stmt, const isl::space &Space) {
                      return instancesBelow(*Child, Stmt, Level, Space);
                    }));
      All.Cycles += Part.Cycles;
      append_range(All.Parts, Part.Parts);
    }
    return All;
  }

  TeamPlan Here = shareNode(Cost, Root, N, Above, Open, OnlyBoxes);
  bool Ideal =
      !Here.Parts.empty() &&
      Here.Cycles < NearlyIdeal * Here.Parts[0].Cycles / TypicalThreads;
  if (N.K != ScheduleNode::Loop || Ideal)
    return Here;
  Above.push_back(&N);
  TeamPlan Inside =
      planBelow(Cost, Root, *N.Children[0], Above, OnlyBoxes,
                narrowed(Open, [&](unsigned Stmt, const isl::space &Space) {
                  return inStep(Space.universe_set(), Stmt, N.Axes[0], Level);
                }));
  return !Inside.Parts.empty() && InnerMargin * Inside.Cycles < Here.Cycles
             ? Inside
             : Here;
}

/// The most values that the iterator \p Dim takes between two barriers of \p
/// Part, if a longer loop only means more of them; or else zero.
static int64_t stepBetweenBarriers(const TeamPlan::Part &Part, unsigned Dim) {
  for (const ScheduleNode *Outer : reverse(Part.Above))
    if (Outer->Axes[0].At.at(Part.Leader).Dim == Dim)
      return Outer->Axes[0].Step;
  if (Part.How.K == Sharing::Product && Part.Node->Shape.Depth == Dim)
    return Part.Node->Shape.BlockDepth;
  return 0;
}

/// The sizes at which the dearest shared node takes \p Cycles, in all of its
/// executions or else for each of its barriers.
static SizeTest sizesFor(const CostModel &Cost, const TeamPlan::Part &Main,
                         double Cycles, bool InAll) {
  const StatementInfo &P = Cost.Infos[Main.Leader];
  unsigned Free = Task{{}, {}, Main.Above}.freeDims(Cost.S, Main.Leader);
  // Time steps bring their own barriers.
  if (Main.How.K == Sharing::Trapezoids)
    Free &= Free - 1;
  SizeTest Test;
  isl::set Sample = sampleParameters(Cost.S, int64_t(sizeForThreads(Cost.S)));
  double Volume = 1;
  for (unsigned Dim = 0; Dim < P.Counts.size(); ++Dim) {
    if (!InAll && !(Free >> Dim & 1))
      continue;
    Test.Extents.emplace_back(Cost.S, Main.Leader, 1U << Dim,
                              InAll ? 0 : stepBetweenBarriers(Main, Dim));
    isl::val Count =
        Test.Extents.back().Count.intersect_params(Sample).max_val();
    Volume *= Count.is_int() ? double(toInt(Count)) : 1;
  }
  Test.LeastVolume = std::llround(
      std::clamp(Volume * Cycles * (InAll ? 1 : Main.Barriers) / Main.Cycles,
                 1.0, MaxTeamVolume));
  return Test;
}

/// \p Root as a team runs it best; nothing may be shared in the end.
static ThreadPlan planThreads(const CostModel &Cost, ArrayRef<Dependence> Deps,
                              const ScheduleTree &Root,
                              bool OnlyBoxes = false) {
  TeamPlan Best = planBelow(Cost, *Root, *Root, {}, OnlyBoxes, Deps);
  ThreadPlan Result{{}, Best.Cycles};
  for (const TeamPlan::Part &Part : Best.Parts) {
    Result.Team.Shared.emplace(Part.Node, Part.How);
    if (Part.How.K != Sharing::Trapezoids)
      continue;
    unsigned Dim = Part.How.Axes[1].At.at(Part.Leader).Dim.value();
    if (Cost.Infos[Part.Leader].count(Dim, sizeForThreads(Cost.S)) <
        LeastStrip * ManyThreads)
      Result.Team.Rows.Extents = {{Cost.S, Part.Leader, 1U << Dim}};
  }
  if (Best.Parts.empty() || Cost.Rules.AllSizes)
    return Result;
  const TeamPlan::Part &Main = *max_element(
      Best.Parts, [](auto &A, auto &B) { return A.Cycles < B.Cycles; });
  if (Main.Cycles < TeamCycles)
    return {{}, Best.Cycles};
  double Shared = 0;
  for (const TeamPlan::Part &Part : Best.Parts)
    Shared += Part.Cycles;
  Result.Alone = (Cost.estimate(*Root, {sizeForThreads(Cost.S)}) - Shared) *
                 (Main.Above.empty() ? 1 : FetchSlowdown);
  Result.Shared = Shared;
  Result.Sizes = sizesFor(Cost, Main, TeamCycles * Main.Cycles / Shared, true);
  Result.Team.PerThread = sizesFor(Cost, Main, ThreadCycles, false);
  return Result;
}

bool dependsOnThread(const Statement &Stmt) {
  return any_of(Stmt.Nodes, [](const Node &N) {
    const auto *Call = dyn_cast_or_null<CallInst>(N.Operation);
    return Call && (Call->arg_empty() ||
                    Call->getIntrinsicID() == Intrinsic::threadlocal_address);
  });
}

/// The smallest team with which \p Plan clearly beats one thread that takes
/// \p Serial cycles, or some very large one.
static int64_t leastThreads(const ThreadPlan &Plan, double Serial) {
  double Left =
      std::max(TeamShare * Serial - Plan.Alone, Serial * LeastShareLeft);
  double Slowdown = (Plan.Shared + Plan.Alone / FetchSlowdown) / Serial;
  return std::llround(
      std::ceil(std::max({2.0, ThreadSlowdown * Plan.Shared / Left,
                          ThreadsPerSlowdown * Slowdown})));
}

std::vector<Plan> chooseThreads(const CostModel &Cost,
                                ArrayRef<Dependence> Deps, IslContext &Isl,
                                const ScheduleTree &OnOne,
                                ArrayRef<std::function<ScheduleTree()>> Trees,
                                const ScheduleTree &Source,
                                function_ref<void(const Failure &)> Dropped) {
  double Serial = Cost.estimate(*OnOne, {sizeForThreads(Cost.S)});
  // No new loops pass over sparse data as the old ones do.
  if (any_of(Cost.Infos, std::mem_fn(&StatementInfo::Skips))) {
    Scenario Old{sizeForThreads(Cost.S)};
    Old.AsWritten = true;
    Serial = std::min(Serial, Cost.estimate(*Source, Old));
  }
  std::vector<Plan> Best;
  double Cycles = Serial;
  for (const std::function<ScheduleTree()> &Make : Trees) {
    if (!Best.empty() && (Cost.Rules.RequiresThreads ||
                          Cycles < GoodEnough * Serial / TypicalThreads))
      break;
    try {
      Isl.phase("mapping to threads", [&] {
        ScheduleTree Tree = Make();
        if (!Tree)
          return;
        ThreadPlan New = planThreads(Cost, Deps, Tree);
        if (New.Team.Shared.empty() ||
            (!Cost.Rules.RequiresThreads && TeamMargin * New.Cycles > Cycles))
          return;
        if (!Cost.Rules.RequiresThreads)
          New.Team.LeastThreads = leastThreads(New, Serial);
        if (New.Team.LeastThreads > TypicalThreads)
          return;
        std::vector<Plan> Plans = {planFor(Cost.S, Tree, New.Team)};
        if (std::string Why = findViolation(Cost.S, Deps, Plans[0]);
            !Why.empty())
          throw Unsupported(Why);
        // Where the bits are open, the thread count must not choose the code.
        if (!New.Team.Rows.Extents.empty() && !Cost.S.hasOpenBits()) {
          New.Team.Rows = {};
          New.Team.Shared =
              planThreads(Cost, Deps, Source, /*OnlyBoxes=*/true).Team.Shared;
          if (Plan Boxes = planFor(Cost.S, Source, New.Team);
              !New.Team.Shared.empty() &&
              findViolation(Cost.S, Deps, Boxes).empty())
            Plans.push_back(Boxes);
        }
        Plans.back().Team->Rows = {};
        for (Plan &P : Plans)
          P.Sizes = New.Sizes;
        Best = Plans;
        Cycles = New.Cycles;
      });
    } catch (const Failure &Limit) {
      Dropped(Limit);
    }
  }
  return Best;
}

static bool hasLoop(const ScheduleTree &Tree) {
  return Tree->K >= ScheduleNode::Loop || any_of(Tree->Children, hasLoop);
}

void shareOutermost(const ScheduleNode &N, Threading &Team, bool InLoop) {
  // An innermost loop is not worth a barrier at each of its executions.
  if (N.Parallel &&
      any_of(N.Axes[0].At, [](const auto &At) { return At.second.Dim; }) &&
      (!InLoop || hasLoop(N.Children[0])))
    Team.Shared.emplace(&N, Sharing{Sharing::Boxes, {N.Axes[0]}, false});
  else if (N.K == ScheduleNode::Contraction)
    Team.Shared.emplace(&N, Sharing{Sharing::Product, {}, false});
  else if (N.K != ScheduleNode::RegisterTile)
    for (const ScheduleTree &Child : N.Children)
      shareOutermost(*Child, Team, InLoop || N.K == ScheduleNode::Loop);
}

} // namespace polyloom
