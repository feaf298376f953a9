#include "Candidates.h"

#include "IslScheduler.h"
#include "Search.h"
#include "Thresholds.h"
#include "polyloom/Plan/Legality.h"
#include "polyloom/Search/Scheduler.h"

using namespace llvm;

namespace polyloom {

/// isl's scheduler is slow, and is asked unbidden only about small Scops.
constexpr size_t MaxStatementsForIsl = 4;
/// The margins over the source's order: of our own schedules, and of isl's,
/// whose skewed bounds the prices flatter.
constexpr double SearchMargin = 1.02, IslMargin = 1.3;

Candidates::Candidates(const CostModel &Own, ArrayRef<Dependence> Deps,
                       IslContext &Isl,
                       function_ref<void(const Failure &)> Dropped,
                       StringRef Suffix)
    : Graph(Deps), Demands(Own.S, Graph, Own.Rules),
      Source(Search(Own, Graph, Candidate::Original)
                 .annotate(originalSchedule(Own.S))),
      S(Own.S), Deps(Deps), Isl(Isl), Dropped(Dropped), Suffix(Suffix) {}

Features Candidates::features(const CostModel &Cost, const ScheduleNode &Root) {
  return Cost.features(Root, {Cost.Size}) + Cost.entry(Root, {Cost.Size});
}

void Candidates::note(const CostModel &Cost, Trace *Log, StringRef Name,
                      const ScheduleTree &Root) const {
  if (Log && Root)
    Log->add((Name + Suffix).str(), S, Root, features(Cost, *Root));
}

std::string Candidates::violationOf(const Plan &P, ArrayRef<Dependence> Of) {
  return Isl.phase("the legality check",
                   [&] { return findViolation(S, Of, P); });
}

double Candidates::gainAt(const CostModel &Cost,
                          const ScheduleNode &Root) const {
  return Demands.unmetBy(Root).empty()
             ? gainOf(Cost, *Source, Root, {Cost.Size})
             : 0;
}

void Candidates::attempt(const CostModel &Cost, Trace *Log, Candidate Family,
                         bool Insist, Plan &Best) {
  bool IsOurs = Family < Candidate::IslFused;
  try {
    ScheduleTree Tree = Isl.phase("scheduling", [&]() -> ScheduleTree {
      Search Finder(Cost, Graph, Family, Log);
      if (IsOurs)
        return Finder.run();
      ScheduleTree Found =
          scheduleWithIsl(S, Deps, Family == Candidate::IslFused, Cost.Rules);
      return Found ? Finder.annotate(Found) : nullptr;
    });
    note(Cost, Log, candidateNames()[size_t(Family)], Tree);
    double Gain = Tree ? gainAt(Cost, *Tree) : 0;
    if (Gain <= (Insist ? 0 : Best.Gain * (IsOurs ? SearchMargin : IslMargin)))
      return;
    Plan P = planFor(S, Tree);
    P.Gain = Gain;
    if (std::string Violation = violationOf(P, Deps); !Violation.empty())
      throw Unsupported(Violation);
    Best = P;
  } catch (const Failure &Why) {
    Dropped(Why);
  }
}

Plan Candidates::cheapest(const CostModel &Cost, Trace *Log,
                          const ScheduleTree &Known) {
  const Constraints &Rules = Cost.Rules;
  Plan Best = planFor(S, Known && gainAt(Cost, *Known) > gainAt(Cost, *Source)
                             ? Known
                             : Source);
  Best.Gain = gainAt(Cost, *Best.Root);
  note(Cost, Log, "original", Source);
  if (Rules.Family != Candidate::Original)
    attempt(Cost, Log, Rules.Family,
            !Rules.MayKeepOldLoops || Rules.Family != Candidate::Best, Best);
  // isl can only add orders for nests whose dependences cross their loops, and
  // the same ones for any processor and size.
  bool Entangled = any_of(Deps, [](const Dependence &D) {
    return !D.Accumulates && D.Source >= D.Sink;
  });
  if (Rules.Family == Candidate::Best && Entangled && !endsOnData(S) &&
      &Cost == &Cost.OfOldLoops &&
      none_of(Cost.Infos, std::mem_fn(&StatementInfo::TileLoops)) &&
      S.Statements.size() <= MaxStatementsForIsl)
    for (Candidate Family : {Candidate::IslFused, Candidate::IslDistributed})
      if (Best.Gain < LeastGain &&
          (Family == Candidate::IslFused || S.Statements.size() > 1))
        attempt(Cost, Log, Family, false, Best);
  Best.Needs = Cost.M.Set;
  return Best;
}

} // namespace polyloom
