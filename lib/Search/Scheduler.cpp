#include "polyloom/Search/Scheduler.h"

#include "Arms.h"
#include "Bottlenecks.h"
#include "Candidates.h"
#include "Search.h"
#include "Threads.h"
#include "Thresholds.h"
#include "polyloom/Model/Pipelines.h"
#include "polyloom/Plan/Legality.h"
#include "polyloom/Plan/Summary.h"
#include "polyloom/Rewrite/Rewrite.h"

#include "llvm/IR/Instructions.h"

#include <deque>

using namespace llvm;

namespace polyloom {

/// With a gain above this, the rewrites have surely paid for themselves. Below
/// it they are declined if a plan without them is cheaper by the margin, which
/// is wide since the prices of guarded statements rest on a guess.
constexpr double SureGain = 1.5, DeclineMargin = 1.25;
/// Between this gain and LeastGain, it is left to the clock whether a plan
/// runs.
constexpr double TrialGain = 1.1;
/// A further variant must beat those before it by this much where it is for.
constexpr double VariantMargin = 1.15;

namespace {
/// The search for the plans of one Scop. Each candidate is a phase of its own.
class Scheduler {
public:
  /// Which rewrites of the constraints are applied. Free ones cost nothing.
  enum Rewrites { None, Free, All };
  Scheduler(Scop &S, Module &M, const Constraints &Rules, Rewrites Applied,
            IslContext &Isl, const SearchClient &Client);
  /// Without \p Rival, this is the first Scop of its nest.
  void run(const Machine &Target, const Scheduler *Rival = nullptr);
  /// Sets up the prices, which is all that \p Whole of another needs.
  void prepare(const Machine &Target, const Scheduler *Rival);
  bool mayGainByDeclining() const;
  /// Of the cheapest serial plan, on the processor that it is for.
  double price() const { return Price; }

  Decision Result;
  /// If set, it has the old loops, with stages that this one is rid of.
  const Scheduler *Whole = nullptr;

private:
  bool admit(const CostModel &For, Plan &P, const Plan *Smaller = nullptr);
  std::optional<Plan> forSmallSizes(const CostModel &For, const Plan &Large);
  void chooseFor(const CostModel &For, Plan Best, bool WithSmall);
  void chooseTeams(const CostModel &For, const Plan &Best);
  void choose();
  void complete(Plan P, std::map<ScheduleTree, ScheduleTree> &Done);

  const Scop &S;
  const Constraints &Rules;
  bool AllRewrites;
  IslContext &Isl;
  const SearchClient &Client;
  ArrayRef<Dependence> Deps;
  std::optional<SampleSizes> Samples;
  /// For the function's own instructions, and then for the wider ones that
  /// round alike. Only the first is traced.
  std::deque<CostModel> Costs;
  std::optional<Candidates> Finder;
  ScheduleTree Source;
  double Price = HUGE_VAL;
};
} // namespace

Scheduler::Scheduler(Scop &S, Module &M, const Constraints &Rules,
                     Rewrites Applied, IslContext &Isl,
                     const SearchClient &Client)
    : S(S), Rules(Rules), AllRewrites(Applied == All), Isl(Isl),
      Client(Client) {
  Result.Rewrites = Isl.phase("normalization", [&] {
    return applyRewrites(S, M, [&](const Rewrite &Step) {
      return is_contained(Rules.Rewrites, Step.Name) &&
             Applied >= (Step.OnlyRemovesWork ? Free : All);
    });
  });
  Result.Deps =
      Isl.phase("dependence analysis", [&] { return computeDependences(S); });
  Deps =
      ArrayRef(Result.Deps)
          .take_front(Result.Deps.size() / (Rules.IgnoresDependences ? 2 : 1));
}

/// Gives \p P its precondition. Returns whether it is to become a variant.
bool Scheduler::admit(const CostModel &For, Plan &P, const Plan *Smaller) {
  P.NeedsDenseData = !Rules.AllSizes && !S.Probes.empty();
  if (!Rules.MayKeepOldLoops)
    return true;
  double Size = For.Size, Gain = gainOf(For, *Source, *P.Root, {Size});
  if (P.Needs != InstructionSet::Own && Gain >= 1 && Gain < LeastGain)
    Gain =
        std::max(Gain, gainOf(For, *Source, *P.Root, {Size = cachedSize(S)}));
  if (Gain >= LeastGain) {
    std::optional<SizeTest> Test = Isl.phase("scheduling", [&] {
      return sizeTestFor(CostModel(For, For.M, Size), *Source, *P.Root,
                         Smaller ? Smaller->Root.get() : nullptr);
    });
    if (Test) {
      P.Sizes = *Test;
      P.OddStrides = oddStridesFor(For, *Source, *P.Root);
      return true;
    }
    P.Gain = 1;
  }
  return P.OnTrial = Result.Timed && Gain >= TrialGain;
}

static bool hasTiles(const ScheduleTree &N) {
  return N->K == ScheduleNode::Contraction ||
         (N->K == ScheduleNode::Loop && N->Axes[0].Step > 1) ||
         any_of(N->Children, hasTiles);
}

/// A plan for data that fits the nearest caches, where tiles for those and
/// packing do not pay.
std::optional<Plan> Scheduler::forSmallSizes(const CostModel &For,
                                             const Plan &Large) {
  if (Rules.AllSizes || Rules.Family != Candidate::Best || S.hasOpenBits() ||
      !Rules.TileSizes.empty() || Large.Gain < LeastGain ||
      !hasTiles(Large.Root) || !Isl.hasRoom() ||
      none_of(
          For.Infos,
          [&](const StatementInfo &P) {
            return P.volume(smallSize(S)) < P.volume(For.Size);
          }))
    return std::nullopt;
  CostModel Small(For, For.M, smallSize(S));
  Plan P = Finder->cheapest(Small, nullptr);
  double Before = gainOf(Small, *Source, *Large.Root, {Small.Size});
  if (P.Gain < std::max(VariantMargin * Before, LeastGain) || !admit(Small, P))
    return std::nullopt;
  return P;
}

/// Puts \p Best before the serial plans so far, if it is to become a variant.
void Scheduler::chooseFor(const CostModel &For, Plan Best, bool WithSmall) {
  Price = std::min(Price, For.M.Costs.price(Finder->features(For, *Best.Root)));
  std::optional<Plan> Small =
      WithSmall ? forSmallSizes(For, Best) : std::nullopt;
  bool Admitted = admit(For, Best, Small ? &*Small : nullptr);
  auto Serials = [&] {
    return partition_point(Result.Chosen, std::mem_fn(&Plan::team));
  };
  if (&For == &Costs[0] || (Admitted && Serials() == Result.Chosen.end()))
    Result.Serial = Best;
  if (Admitted) {
    // The dependences are taken from the source's order, which so keeps them.
    if (Best.Root == Source)
      if (std::string Why = Finder->violationOf(Best, {}); !Why.empty())
        bug("the order of the source is illegal: " + Why);
    if (Small)
      Result.Chosen.insert(Serials(), *Small);
    Result.Chosen.insert(Serials(), Best);
  }
  // With more threads than one, memory seldom feeds vectors wider than AVX2's.
  if (Rules.AllowsThreads && For.M.HasThreads &&
      For.M.Set <= InstructionSet::Avx2 && (Admitted || &For == &Costs[0]) &&
      none_of(S.Statements, dependsOnThread))
    chooseTeams(For, Best);
}

void Scheduler::chooseTeams(const CostModel &For, const Plan &Best) {
  auto Distributed = [&] {
    return Rules.AllowsReordering && S.Statements.size() > 1
               ? Search(For, Finder->Graph, Candidate::Distributed).run()
               : nullptr;
  };
  std::vector<Plan> Teams = chooseThreads(
      For, Deps, Isl, Best.Root,
      {[&] { return withArms(For, Deps, Best.Root); },
       [&] { return Best.Root; }, Distributed,
       [&] {
         return Source != Best.Root && Finder->Demands.unmetBy(*Source).empty()
                    ? Source
                    : nullptr;
       }},
      Source, Client.Dropped);
  for (Plan &P : Teams) {
    P.Needs = Best.Needs;
    P.Gain = Best.Gain;
    P.NeedsDenseData = Best.NeedsDenseData;
  }
  Result.Chosen.insert(Result.Chosen.begin(), Teams.begin(), Teams.end());
}

void Scheduler::choose() {
  std::vector<Plan> Bests = {Finder->cheapest(Costs[0], Client.Log)};
  if (std::string Unmet = Finder->Demands.unmetBy(*Bests[0].Root);
      !Unmet.empty()) {
    if (!Rules.MayOffload)
      throw Unsupported("a pragma wants " + Unmet +
                        ", and the search finds no such plan");
    Result.Serial = planFor(S, Source);
    return;
  }
  for (const CostModel &Wide : drop_begin(Costs)) {
    if (!Isl.hasRoom())
      break;
    Plan P = Finder->cheapest(Wide, nullptr, Bests.back().Root);
    // Where memory holds large sizes back, wider vectors still serve the
    // others.
    auto Gains = [&](double Size) {
      return gainOf(Wide, *Source, *P.Root, {Size}) >=
             VariantMargin * gainOf(Costs[Bests.size() - 1], *Source,
                                    *Bests.back().Root, {Size});
    };
    if (!Gains(Wide.Size) && !Gains(cachedSize(S)))
      break;
    Bests.push_back(P);
  }
  // Most processors have AVX2, and small sizes seldom fill wider vectors.
  size_t ForSmall = std::min<size_t>(Bests.size() - 1, 1);
  for (auto [Index, Best] : enumerate(Bests))
    try {
      chooseFor(Costs[Index], Best, Index == ForSmall);
    } catch (const Failure &Why) {
      if (Index == 0)
        throw;
      Client.Dropped(Why);
    }
}

/// Chooses the imposed plan \p P. \p Done has the schedules completed so far.
void Scheduler::complete(Plan P, std::map<ScheduleTree, ScheduleTree> &Done) {
  auto Require = [](const std::string &Problem) {
    if (!Problem.empty())
      throw Unsupported(Problem);
  };
  auto Cost = find_if(
      Costs, [&](const CostModel &Each) { return Each.M.Set == P.Needs; });
  if (Cost == Costs.end() || (P.OnTrial && !Result.Timed))
    return Client.Dropped(Unsupported(
        P.OnTrial && !Result.Timed
            ? "a plan is on trial, but the nest is not timed"
            : "this code can have no variant for " + nameOf(P.Needs).str()));
  if (P.Team && (!Rules.AllowsThreads || !Cost->M.HasThreads))
    Require("a team needs -polyloom-parallel, and a target with threads");
  if (P.Team && any_of(S.Statements, dependsOnThread))
    Require("a team cannot run a statement that depends on its thread");
  Isl.phase("scheduling", [&] {
    Require(findFlaw(S, P));
    auto [Entry, IsNew] = Done.try_emplace(P.Root, P.Root);
    if (IsNew && (Rules.RefinesTiles || P.Root->hasOpenPart()))
      Entry->second = Search(*Cost, Finder->Graph, Rules.Family, Client.Log)
                          .complete(P.Root);
    P.Root = Entry->second;
  });
  if (!P.Root)
    Require("the search finds no legal way to complete the schedule");
  if (!Cost->M.HasHeap && any_of(leavesOf(*P.Root), [](const ScheduleNode *N) {
        return N->K == ScheduleNode::Contraction;
      }))
    Require("a contraction needs the C library's heap");
  if (P.Team && P.Team->Shared.empty())
    shareOutermost(*P.Root, *P.Team);
  if (P.Team && P.Team->Shared.empty())
    return;
  P.Temporaries.merge(placeTemporaries(S, *P.Root, P.team()));
  Require(Finder->violationOf(P, Result.Deps));
  // Whoever brings a plan wants it used, so only the clock needs an estimate.
  P.Gain =
      Result.Timed ? gainOf(*Cost, *Source, *P.Root, {Cost->Size}) : LeastGain;
  P.Summary = summarize(S, *P.Root);
  erase(P.Summary, "regenerated");
  P.Summary.insert(P.Summary.begin(), "imported");
  Result.Chosen.push_back(Result.Serial = P);
}

/// Whether \p S gives the same bits on \p Wide as with its own instructions.
static bool roundsAlikeOn(const Scop &S, const Machine &Wide) {
  // Vectors and 16-bit numbers are passed and converted in other ways.
  auto IsPlain = [](const auto &Value) {
    return !Value.Ty->isVectorTy() && !Value.Ty->is16bitFPTy();
  };
  auto Multiplies = [](const Node &N) {
    return N.Operation && N.Ty->isFloatingPointTy() &&
           (isa<CallInst>(N.Operation) ||
            is_contained({Instruction::FMul, Instruction::FDiv},
                         N.Operation->getOpcode()));
  };
  return !S.hasOpenBits() && all_of(S.Invariants, IsPlain) &&
         all_of(S.Statements, [&](const Statement &Stmt) {
           return all_of(Stmt.Nodes, IsPlain) &&
                  (Wide.RoundsProductsAlike || none_of(Stmt.Nodes, Multiplies));
         });
}

void Scheduler::prepare(const Machine &Target, const Scheduler *Rival) {
  Isl.phase("scheduling", [&] {
    Samples = Rival ? *Rival->Samples : SampleSizes(S);
    CostModel &Own = Costs.emplace_back(S, Target, Rules, *Samples);
    if (Whole)
      Own.WithStages = {&Whole->Costs[0], Whole->Source};
    for (const Machine &Wide : Target.Wider)
      if (roundsAlikeOn(S, Wide))
        Costs.emplace_back(Own, Wide, Own.Size);
    Source = Finder
                 .emplace(Own, Deps, Isl, Client.Dropped,
                          AllRewrites ? "" : ", rewrites declined")
                 .Source;
    if (Rules.MayTime && Target.HasClock && !S.hasOpenBits())
      Result.Timed = trialsFor(Own, *Source);
  });
}

void Scheduler::run(const Machine &Target, const Scheduler *Rival) {
  prepare(Target, Rival);
  if (Client.Log && !Rival) {
    Scenario Old{Costs[0].Size};
    Old.AsWritten = true;
    Client.Log->add("old loops", S, nullptr, Costs[0].features(*Source, Old));
  }
  bool MayBeShort = Rules.AllowsShortLoops;
  if (Rules.Plans) {
    Result.Serial = planFor(S, Source);
    std::map<ScheduleTree, ScheduleTree> Done;
    for (const Plan &P : *Rules.Plans)
      complete(P, Done);
    Finder->note(Costs[0], Client.Log, "imported", Result.Serial.Root);
  } else {
    choose();
    MayBeShort &=
        !Rules.AllSizes && !Result.Chosen.empty() && !Result.Chosen.back().Team;
  }
  if (MayBeShort)
    Result.Short =
        Isl.phase("scheduling", [&] { return shortLoopsOf(Costs[0]); });
  if (Result.Chosen.empty() && !Rules.MayOffload)
    Result.Timed.reset();
  // Outside a phase, this changes no decision.
  if (Result.Chosen.empty() && Client.WantsReason)
    Result.Bottleneck = Rules.Plans
                            ? "its file of plans keeps the old loops"
                            : bottleneckOf(Costs[0], Deps, Result.Serial);
}

/// Threads are often what a rewrite is for, and the serial price hides that.
bool Scheduler::mayGainByDeclining() const {
  return Rules.MayDeclineRewrites && !Rules.Plans &&
         Result.Serial.Gain < SureGain &&
         none_of(Result.Chosen, std::mem_fn(&Plan::team)) &&
         any_of(
             allRewrites(),
             [&](const Rewrite &Step) {
               return !Step.OnlyRemovesWork &&
                      is_contained(Result.Rewrites, Step.Name);
             });
}

/// Whether a few rows of each stage might do. More stages would seldom all fit.
static bool maySlide(const Scop &S) {
  constexpr size_t MaxSlidingStages = 6;
  return countStages(S) <= MaxSlidingStages &&
         all_of(seq(S.Arrays.size()), [&](unsigned Id) {
           const Array &A = S.Arrays[Id];
           return !A.IsStage ||
                  (A.K == Array::Temporary && A.Extent.size() > 1 &&
                   reachOf(S, Id).value().Depth == A.Depth &&
                   none_of(S.Statements, [&](const Statement &Stmt) {
                     return reusesAcross(Stmt, Stmt.Write, A.Depth);
                   }));
         });
}

static bool keepsStage(const Scop &S, const Plan &P) {
  return any_of(P.Temporaries, [&](const auto &Entry) {
    return S.Arrays[Entry.first].IsStage && !Entry.second.Rows;
  });
}

Decision choosePlans(Scop &S, Module &M, const Machine &Target,
                     Constraints &Rules, IslContext &Isl,
                     const SearchClient &Client) {
  Scop Plain = S;
  Scheduler With(S, M, Rules, Scheduler::All, Isl, Client);
  bool LostStages = countStages(S) < countStages(Plain);
  if (S.Statements.empty() ||
      (S.IsSpan && (countStages(S) ? !maySlide(S) : !LostStages)))
    return {};
  Client.Impose(S, With.Result, Rules);
  Scop Staged = Plain;
  std::optional<Scheduler> Whole;
  if (LostStages) {
    Whole.emplace(Staged, M, Rules, Scheduler::None, Isl, Client)
        .prepare(Target, nullptr);
    With.Whole = &*Whole;
  }
  With.run(Target);
  if (S.IsSpan && !Rules.Plans && keepsStage(S, With.Result.Serial))
    return {};
  if (!S.IsSpan && With.mayGainByDeclining())
    try {
      Scheduler Without(Plain, M, Rules, Scheduler::Free, Isl, Client);
      Without.run(Target, &With);
      // This may leave the old loops, which a rewrite had made look slower.
      if (Without.price() * DeclineMargin < With.price()) {
        S = Plain;
        return Without.Result;
      }
    } catch (const Failure &Why) {
      Client.Dropped(Why);
    }
  return With.Result;
}

} // namespace polyloom
