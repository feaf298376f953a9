#include "polyloom/Schedule/Scheduler.h"

#include "IslScheduler.h"
#include "Search.h"
#include "Summary.h"
#include "Threads.h"
#include "Thresholds.h"

using namespace llvm;

namespace polyloom {

/// isl's scheduler is slow, and is asked unbidden only about small Scops.
constexpr size_t MaxStatementsForIsl = 4;

Schedule chooseSchedule(const Scop &S, ArrayRef<Dependence> Deps,
                        const Machine &M, const Options &Opts, IslContext &Isl,
                        function_ref<void(const LimitExceeded &)> Dropped) {
  ArrayRef<Dependence> Heeded = Opts.Break == Sabotage::Legality
                                    ? Deps.take_front(Deps.size() / 2)
                                    : Deps;
  std::optional<CostModel> Cost;
  std::optional<Links> Pieces;
  ScheduleTree Source = Isl.phase("scheduling", [&] {
    Cost.emplace(S, M, Opts);
    Pieces.emplace(Heeded);
    return Search(*Cost, *Pieces, Candidate::Original)
        .annotate(originalSchedule(S));
  });
  auto GainOf = [&](const ScheduleTree &Tree) {
    return gainOf(*Cost, *Source, *Tree, {typicalSize(S)});
  };

  Schedule Best{Source, {}, {}, GainOf(Source)};
  auto Try = [&](Candidate Family, bool Insist) {
    try {
      ScheduleTree Tree = Isl.phase("scheduling", [&]() -> ScheduleTree {
        Search Finder(*Cost, *Pieces, Family);
        if (Family < Candidate::IslFused)
          return Finder.run();
        ScheduleTree Found =
            scheduleWithIsl(S, Heeded, Family == Candidate::IslFused, Opts);
        return Found ? Finder.annotate(Found) : nullptr;
      });
      double Gain = Tree ? GainOf(Tree) : 0;
      if (Gain <=
          (Insist ? 0
                  : Best.Gain * (Family < Candidate::IslFused ? 1.02 : 1.3)))
        return;
      std::string Violation = Isl.phase("the legality check", [&] {
        return findViolation(S, Heeded, *Tree);
      });
      if (Violation.empty())
        Best = {Tree, {}, {}, Gain};
      else
        Dropped({Violation, ""});
    } catch (const LimitExceeded &Limit) {
      Dropped(Limit);
    }
  };
  if (Opts.Reschedule && Opts.Prefer != Candidate::Original) {
    Try(Opts.Prefer, Opts.Force || Opts.Prefer != Candidate::Best);
    // isl can only add orders for nests whose dependences cross their loops.
    bool Entangled = any_of(Heeded, [](const Dependence &D) {
      return !D.Accumulates && D.Source >= D.Sink;
    });
    if (Opts.Prefer == Candidate::Best && Entangled &&
        none_of(Cost->Profiles, std::mem_fn(&Profile::Coarse)) &&
        S.Statements.size() <= MaxStatementsForIsl)
      for (Candidate Family : {Candidate::IslFused, Candidate::IslDistributed})
        if (Best.Gain < LeastGain &&
            (Family == Candidate::IslFused || S.Statements.size() > 1))
          Try(Family, false);
  }

  Best.Summary = summarize(S, *Best.Root);
  if (!Opts.Force && Best.Gain >= LeastGain)
    Isl.phase("scheduling", [&] {
      std::optional<SizeTest> Test = sizeTestFor(*Cost, *Source, *Best.Root);
      Best.Worthwhile = Test.value_or(SizeTest());
      Best.Gain = Test ? Best.Gain : 1;
      if (Opts.ShortLoops)
        Best.Short = shortLoopsOf(*Cost);
    });
  if (!Opts.Parallel || !M.HasThreads || any_of(S.Statements, dependsOnThread))
    return Best;

  bool Gains = Opts.Force || Best.Gain >= LeastGain;
  auto Distributed = [&] {
    return Opts.Reschedule && S.Statements.size() > 1
               ? Search(*Cost, *Pieces, Candidate::Distributed).run()
               : nullptr;
  };
  if (std::optional<ThreadPlan> Plan = chooseThreads(
          *Cost, Heeded, Isl,
          {[&] { return Best.Root; }, Distributed,
           [&] { return Source != Best.Root ? Source : nullptr; }},
          Source, Dropped)) {
    Best.Threads = std::make_shared<Threading>(Plan->Team);
    Best.OnlyThreads = !Gains;
    if (!Gains)
      Best.Summary = summarize(S, *Plan->Team.Root);
  }
  return Best;
}

} // namespace polyloom
