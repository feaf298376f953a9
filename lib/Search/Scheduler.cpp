#include "polyloom/Search/Scheduler.h"
#include "polyloom/Plan/Legality.h"

#include "IslScheduler.h"
#include "Search.h"
#include "Threads.h"
#include "Thresholds.h"
#include "polyloom/Plan/Summary.h"

using namespace llvm;

namespace polyloom {

/// isl's scheduler is slow, and is asked unbidden only about small Scops.
constexpr size_t MaxStatementsForIsl = 4;

Decision chooseSchedule(const Scop &S, ArrayRef<Dependence> Deps,
                        const Machine &M, const Options &Opts, IslContext &Isl,
                        function_ref<void(const Failure &)> Dropped,
                        Trace *Log) {
  ArrayRef<Dependence> Heeded = Opts.Break == Sabotage::Legality
                                    ? Deps.take_front(Deps.size() / 2)
                                    : Deps;
  Constraints Rules(Opts);
  std::optional<CostModel> Cost;
  std::optional<DependenceGraph> Pieces;
  ScheduleTree Source = Isl.phase("scheduling", [&] {
    Cost.emplace(S, M, Rules);
    Pieces.emplace(Heeded);
    return Search(*Cost, *Pieces, Candidate::Original)
        .annotate(originalSchedule(S));
  });
  auto GainOf = [&](const ScheduleTree &Tree) {
    return gainOf(*Cost, *Source, *Tree, {typicalSize(S)});
  };

  auto Note = [&](Candidate Family, const ScheduleTree &Tree) {
    Scenario When{typicalSize(S)};
    if (Log && Tree)
      Log->add(candidateNames()[size_t(Family)], S, Tree,
               Cost->features(*Tree, When) + Cost->entry(*Tree, When));
  };
  if (Log) {
    Scenario Old{typicalSize(S)};
    Old.AsWritten = true;
    Log->add("old loops", S, nullptr, Cost->features(*Source, Old));
  }
  Note(Candidate::Original, Source);

  Decision Result;
  Plan &Best = Result.Serial;
  Best.Root = Source;
  Best.Gain = GainOf(Source);
  auto Try = [&](Candidate Family, bool Insist) {
    try {
      ScheduleTree Tree = Isl.phase("scheduling", [&]() -> ScheduleTree {
        Search Finder(*Cost, *Pieces, Family, Log);
        if (Family < Candidate::IslFused)
          return Finder.run();
        ScheduleTree Found =
            scheduleWithIsl(S, Heeded, Family == Candidate::IslFused, Rules);
        return Found ? Finder.annotate(Found) : nullptr;
      });
      Note(Family, Tree);
      double Gain = Tree ? GainOf(Tree) : 0;
      if (Gain <=
          (Insist ? 0
                  : Best.Gain * (Family < Candidate::IslFused ? 1.02 : 1.3)))
        return;
      std::string Violation = Isl.phase("the legality check", [&] {
        return findViolation(S, Heeded, *Tree);
      });
      if (Violation.empty())
        std::tie(Best.Root, Best.Gain) = std::tie(Tree, Gain);
      else
        Dropped({Violation, ""});
    } catch (const Failure &Limit) {
      Dropped(Limit);
    }
  };
  if (Rules.Family != Candidate::Original) {
    Try(Rules.Family,
        !Rules.MayKeepOldLoops || Rules.Family != Candidate::Best);
    // isl can only add orders for nests whose dependences cross their loops.
    bool Entangled = any_of(Heeded, [](const Dependence &D) {
      return !D.Accumulates && D.Source >= D.Sink;
    });
    if (Rules.Family == Candidate::Best && Entangled &&
        none_of(Cost->Infos, std::mem_fn(&StatementInfo::TileLoops)) &&
        S.Statements.size() <= MaxStatementsForIsl)
      for (Candidate Family : {Candidate::IslFused, Candidate::IslDistributed})
        if (Best.Gain < LeastGain &&
            (Family == Candidate::IslFused || S.Statements.size() > 1))
          Try(Family, false);
  }

  Best.Summary = summarize(S, *Best.Root);
  if (!Rules.AllSizes && Best.Gain >= LeastGain)
    Isl.phase("scheduling", [&] {
      std::optional<SizeTest> Test = sizeTestFor(*Cost, *Source, *Best.Root);
      Best.Sizes = Test.value_or(SizeTest());
      Best.Gain = Test ? Best.Gain : 1;
      if (Opts.ShortLoops)
        Result.Short = shortLoopsOf(*Cost);
    });
  Best.Temporaries = placeTemporaries(S, *Best.Root);
  Best.NeedsDenseData = !Rules.AllSizes && !S.Probes.empty();
  if (!Rules.MayKeepOldLoops || Best.Gain >= LeastGain)
    Result.Chosen.push_back(Best);
  if (!Rules.AllowsThreads || !M.HasThreads ||
      any_of(S.Statements, dependsOnThread))
    return Result;

  auto Distributed = [&] {
    return Opts.Reschedule && S.Statements.size() > 1
               ? Search(*Cost, *Pieces, Candidate::Distributed).run()
               : nullptr;
  };
  if (std::optional<ThreadPlan> Threads = chooseThreads(
          *Cost, Heeded, Isl,
          {[&] { return Best.Root; }, Distributed,
           [&] { return Source != Best.Root ? Source : nullptr; }},
          Source, Dropped)) {
    auto Add = [&](const ScheduleTree &Root, const Threading &Team) {
      Plan P = Best;
      P.Root = Root;
      P.Team = Team;
      P.Team->PerThread = Threads->Team.PerThread;
      P.Team->LeastThreads = Threads->Team.LeastThreads;
      P.Temporaries = placeTemporaries(S, *Root, &Team);
      P.Sizes = Threads->Sizes;
      P.Summary = summarize(S, *Root);
      Result.Chosen.insert(Result.Chosen.begin(), P);
    };
    if (Threads->Crowded) {
      Threads->Crowded->Rows = {};
      Add(Source, *Threads->Crowded);
    } else {
      Threads->Team.Rows = {};
    }
    Add(Threads->Root, Threads->Team);
  }
  return Result;
}

} // namespace polyloom
