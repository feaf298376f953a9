#include "Offload.h"

#include "polyloom/Dispatch/GpuVariant.h"
#include "polyloom/Search/Mapper.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

std::optional<Version> offload(Scop &S, const Placement &Where,
                               ArrayRef<Dependence> Deps, const Plan &OnCpu,
                               const Function &F, const Machine &Host,
                               const Options &Opts, IslContext &Isl,
                               Remarks &Report) {
  try {
    if (!Host.HasHeap)
      throw Unsupported(
          "the GPU's runtime needs Linux and its C library's heap");
    screenForGpu(S, F, Opts);
    Plan Map = chooseMapping(S, Deps, OnCpu, Host, Opts, Isl);
    std::string Place =
        placeOf(userLocation(S.Loc), *F.getParent(), readableName(F));
    Version New = emitGpuVersion(S, Where, Map, F.getName(), Place, Opts, Isl);
    Report.optimized(S, {{}, Map});
    for (const std::string &Reason : drop_begin(New.Reasons))
      Report.note(S.Loc, "Assumption", "it runs on the CPU if " + Reason);
    return New;
  } catch (const Failure &Why) {
    Report.notOffloaded(S.Loc, Why.str());
    return std::nullopt;
  }
}

} // namespace polyloom
