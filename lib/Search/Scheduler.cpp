#include "polyloom/Search/Scheduler.h"

#include "IslScheduler.h"
#include "Search.h"
#include "Threads.h"
#include "Thresholds.h"
#include "polyloom/Plan/Legality.h"
#include "polyloom/Plan/Summary.h"
#include "polyloom/Rewrite/Rewrite.h"

using namespace llvm;

namespace polyloom {

/// isl's scheduler is slow, and is asked unbidden only about small Scops.
constexpr size_t MaxStatementsForIsl = 4;
/// The margins over the source's order: of our own schedules, and of isl's,
/// whose skewed bounds the prices flatter.
constexpr double SearchMargin = 1.02, IslMargin = 1.3;
/// With a gain above this, the rewrites have surely paid for themselves. Below
/// it they are declined if a plan without them is cheaper by the margin, which
/// is wide since the prices of guarded statements rest on a guess.
constexpr double SureGain = 1.5, DeclineMargin = 1.25;

namespace {
/// The search for the plans of one Scop. Each candidate is a phase of its own.
class Scheduler {
public:
  /// Applies the rewrites of \p Rules: all, or only those that cost nothing.
  Scheduler(Scop &S, Module &M, const Constraints &Rules, bool AllRewrites,
            IslContext &Isl, const SearchClient &Client);
  /// Without \p Rival, this is the first Scop of its nest.
  void run(const Machine &Target, const Scheduler *Rival = nullptr);
  bool mayGainByDeclining() const;
  double price() const {
    return Cost->M.Costs.price(features(*Result.Serial.Root));
  }

  Decision Result;

private:
  Features features(const ScheduleNode &Root) const;
  void note(StringRef Name, const ScheduleTree &Root) const;
  double gain(const ScheduleTree &Root) const {
    return gainOf(*Cost, *Source, *Root, {typicalSize(S)});
  }
  std::string violationOf(const Plan &P, ArrayRef<Dependence> Of) {
    return Isl.phase("the legality check",
                     [&] { return findViolation(S, Of, P); });
  }
  void attempt(Candidate Family, bool Insist);
  void chooseSerial();
  void chooseTeams();
  void complete(Plan P, std::map<ScheduleTree, ScheduleTree> &Done);

  const Scop &S;
  const Constraints &Rules;
  bool AllRewrites;
  IslContext &Isl;
  const SearchClient &Client;
  ArrayRef<Dependence> Deps;
  std::optional<SampleSizes> Samples;
  std::optional<CostModel> Cost;
  std::optional<DependenceGraph> Graph;
  ScheduleTree Source;
};
} // namespace

Scheduler::Scheduler(Scop &S, Module &M, const Constraints &Rules,
                     bool AllRewrites, IslContext &Isl,
                     const SearchClient &Client)
    : S(S), Rules(Rules), AllRewrites(AllRewrites), Isl(Isl), Client(Client) {
  Result.Rewrites = Isl.phase("normalization", [&] {
    return applyRewrites(S, M, [&](const Rewrite &Step) {
      return is_contained(Rules.Rewrites, Step.Name) &&
             (AllRewrites || Step.OnlyRemovesWork);
    });
  });
  Result.Deps =
      Isl.phase("dependence analysis", [&] { return computeDependences(S); });
  Deps =
      ArrayRef(Result.Deps)
          .take_front(Result.Deps.size() / (Rules.IgnoresDependences ? 2 : 1));
}

Features Scheduler::features(const ScheduleNode &Root) const {
  Scenario When{typicalSize(S)};
  return Cost->features(Root, When) + Cost->entry(Root, When);
}

void Scheduler::note(StringRef Name, const ScheduleTree &Root) const {
  if (Client.Log && Root)
    Client.Log->add(Name.str() + (AllRewrites ? "" : ", rewrites declined"), S,
                    Root, features(*Root));
}

void Scheduler::attempt(Candidate Family, bool Insist) {
  bool IsOurs = Family < Candidate::IslFused;
  try {
    ScheduleTree Tree = Isl.phase("scheduling", [&]() -> ScheduleTree {
      Search Finder(*Cost, *Graph, Family, Client.Log);
      if (IsOurs)
        return Finder.run();
      ScheduleTree Found =
          scheduleWithIsl(S, Deps, Family == Candidate::IslFused, Rules);
      return Found ? Finder.annotate(Found) : nullptr;
    });
    note(candidateNames()[size_t(Family)], Tree);
    double Gain = Tree ? gain(Tree) : 0;
    if (Gain <=
        (Insist ? 0 : Result.Serial.Gain * (IsOurs ? SearchMargin : IslMargin)))
      return;
    Plan P = planFor(S, Tree);
    P.Gain = Gain;
    if (std::string Violation = violationOf(P, Deps); !Violation.empty())
      throw Unsupported(Violation);
    Result.Serial = P;
  } catch (const Failure &Why) {
    Client.Dropped(Why);
  }
}

void Scheduler::chooseSerial() {
  Plan &Best = Result.Serial = planFor(S, Source);
  Best.Gain = gain(Source);
  note("original", Source);
  if (Rules.Family != Candidate::Original)
    attempt(Rules.Family,
            !Rules.MayKeepOldLoops || Rules.Family != Candidate::Best);
  // isl can only add orders for nests whose dependences cross their loops.
  bool Entangled = any_of(Deps, [](const Dependence &D) {
    return !D.Accumulates && D.Source >= D.Sink;
  });
  if (Rules.Family == Candidate::Best && Entangled &&
      none_of(Cost->Infos, std::mem_fn(&StatementInfo::TileLoops)) &&
      S.Statements.size() <= MaxStatementsForIsl)
    for (Candidate Family : {Candidate::IslFused, Candidate::IslDistributed})
      if (Best.Gain < LeastGain &&
          (Family == Candidate::IslFused || S.Statements.size() > 1))
        attempt(Family, false);

  if (!Rules.AllSizes && Best.Gain >= LeastGain)
    Isl.phase("scheduling", [&] {
      std::optional<SizeTest> Test = sizeTestFor(*Cost, *Source, *Best.Root);
      Best.Sizes = Test.value_or(SizeTest());
      Best.Gain = Test ? Best.Gain : 1;
      if (Rules.AllowsShortLoops)
        Result.Short = shortLoopsOf(*Cost);
    });
  Best.NeedsDenseData = !Rules.AllSizes && !S.Probes.empty();
  if (Rules.MayKeepOldLoops && !(Best.Gain >= LeastGain))
    return;
  // The dependences are taken from the source's order, which so keeps them.
  if (Best.Root == Source)
    if (std::string Violation = violationOf(Best, {}); !Violation.empty())
      bug("the order of the source is illegal: " + Violation);
  Result.Chosen.push_back(Best);
}

void Scheduler::chooseTeams() {
  const Plan &Best = Result.Serial;
  auto Distributed = [&] {
    return Rules.AllowsReordering && S.Statements.size() > 1
               ? Search(*Cost, *Graph, Candidate::Distributed).run()
               : nullptr;
  };
  std::vector<Plan> Teams =
      chooseThreads(*Cost, Deps, Isl,
                    {[&] { return Best.Root; }, Distributed,
                     [&] { return Source != Best.Root ? Source : nullptr; }},
                    Source, Client.Dropped);
  for (Plan &P : Teams) {
    P.Gain = Best.Gain;
    P.NeedsDenseData = Best.NeedsDenseData;
  }
  Result.Chosen.insert(Result.Chosen.begin(), Teams.begin(), Teams.end());
}

/// Chooses the imposed plan \p P. \p Done has the schedules completed so far.
void Scheduler::complete(Plan P, std::map<ScheduleTree, ScheduleTree> &Done) {
  auto Require = [](const std::string &Problem) {
    if (!Problem.empty())
      throw Unsupported(Problem);
  };
  if (P.Team && (!Rules.AllowsThreads || !Cost->M.HasThreads))
    Require("a team needs -polyloom-parallel, and a target with threads");
  if (P.Team && any_of(S.Statements, dependsOnThread))
    Require("a team cannot run a statement that depends on its thread");
  Isl.phase("scheduling", [&] {
    Require(findFlaw(S, P));
    auto [Entry, IsNew] = Done.try_emplace(P.Root, P.Root);
    if (IsNew && (Rules.RefinesTiles || P.Root->hasOpenPart()))
      Entry->second =
          Search(*Cost, *Graph, Rules.Family, Client.Log).complete(P.Root);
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
  Require(violationOf(P, Result.Deps));
  // Whoever brings a plan wants it used, so it is not estimated.
  P.Gain = LeastGain;
  P.Summary = summarize(S, *P.Root);
  erase(P.Summary, "regenerated");
  P.Summary.insert(P.Summary.begin(), "imported");
  Result.Chosen.push_back(Result.Serial = P);
}

void Scheduler::run(const Machine &Target, const Scheduler *Rival) {
  Source = Isl.phase("scheduling", [&] {
    Samples = Rival ? *Rival->Samples : SampleSizes(S);
    Cost.emplace(S, Target, Rules, *Samples);
    Graph.emplace(Deps);
    return Search(*Cost, *Graph, Candidate::Original)
        .annotate(originalSchedule(S));
  });
  if (Client.Log && !Rival) {
    Scenario Old{typicalSize(S)};
    Old.AsWritten = true;
    Client.Log->add("old loops", S, nullptr, Cost->features(*Source, Old));
  }
  if (!Rules.Plans) {
    chooseSerial();
    if (Rules.AllowsThreads && Target.HasThreads &&
        none_of(S.Statements, dependsOnThread))
      chooseTeams();
    return;
  }
  Result.Serial = planFor(S, Source);
  std::map<ScheduleTree, ScheduleTree> Done;
  for (const Plan &P : *Rules.Plans)
    complete(P, Done);
  note("imported", Result.Serial.Root);
  if (Rules.AllowsShortLoops)
    Result.Short = Isl.phase("scheduling", [&] { return shortLoopsOf(*Cost); });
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

Decision choosePlans(Scop &S, Module &M, const Machine &Target,
                     Constraints &Rules, IslContext &Isl,
                     const SearchClient &Client) {
  Scop Plain = S;
  Scheduler With(S, M, Rules, /*AllRewrites=*/true, Isl, Client);
  if (S.Statements.empty())
    return {};
  Client.Impose(S, With.Result, Rules);
  With.run(Target);
  if (With.mayGainByDeclining())
    try {
      Scheduler Without(Plain, M, Rules, /*AllRewrites=*/false, Isl, Client);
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
