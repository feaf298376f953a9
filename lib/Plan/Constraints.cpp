#include "polyloom/Plan/Constraints.h"

using namespace llvm;

namespace polyloom {

Constraints::Constraints(const Options &Opts)
    : MayKeepOldLoops(!Opts.Force), AllSizes(Opts.Force),
      AllowsThreads(Opts.Parallel), RequiresThreads(Opts.Force),
      Family(Opts.Reschedule ? Opts.Prefer : Candidate::Original),
      AllowsTiles(Opts.Tiling), AllowsRegisterTiles(Opts.RegisterTiling),
      TileSizes(Opts.TileSizes), MaxScratch(Opts.MaxScratch) {}

} // namespace polyloom
