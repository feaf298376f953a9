#include "polyloom/Plan/Constraints.h"

#include "polyloom/Rewrite/Rewrite.h"

using namespace llvm;

namespace polyloom {

Constraints::Constraints(const Options &Opts)
    // The prices that rewrites are declined by are those for a CPU.
    : MayDeclineRewrites(!Opts.Force && !Opts.offloads()),
      MayKeepOldLoops(!Opts.Force), AllSizes(Opts.Force),
      MayTime(Opts.Adapt && !Opts.Force && !Opts.Verify &&
              Opts.RunOn != Processor::Gpu),
      MayOffload(Opts.offloads()), AllowsThreads(Opts.Parallel),
      RequiresThreads(Opts.Force),
      Family(Opts.Reschedule ? Opts.Prefer : Candidate::Original),
      AllowsReordering(Opts.Reschedule), AllowsTiles(Opts.Tiling),
      AllowsRegisterTiles(Opts.RegisterTiling),
      AllowsShortLoops(Opts.ShortLoops), TileSizes(Opts.TileSizes),
      MaxScratch(Opts.MaxScratch),
      IgnoresDependences(Opts.Break == Sabotage::Legality) {
  for (const Rewrite &Step : allRewrites())
    if (Step.InJScop1 || !Opts.keepsLoops())
      Rewrites.push_back(Step.Name.str());
}

} // namespace polyloom
