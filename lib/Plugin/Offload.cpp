#include "Offload.h"

#include "polyloom/CodeGen/Offload.h"
#include "polyloom/Schedule/Mapper.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

std::optional<Version> offload(Scop &S, const Placement &Where,
                               ArrayRef<Dependence> Deps, const Schedule &OnCpu,
                               const Function &F, const Machine &Host,
                               const Options &Opts, IslContext &Isl,
                               Remarks &Report) {
  try {
    if (!Host.HasHeap)
      throw LimitExceeded{
          "the GPU's runtime needs Linux and its C library's heap", ""};
    screenForGpu(S, F, Opts);
    Mapping Map = chooseMapping(S, Deps, OnCpu, Host, Opts, Isl);
    std::string Place =
        placeOf(userLocation(S.Loc), *F.getParent(), readableName(F));
    Version New = emitGpuVersion(S, Where, Map, F.getName(), Place, Opts, Isl);
    Report.optimized(S, Map);
    for (const std::string &Reason : drop_begin(New.Reasons))
      Report.note(S.Loc, "Assumption", "it runs on the CPU if " + Reason);
    return New;
  } catch (const LimitExceeded &Why) {
    Report.notOffloaded(S.Loc, Why.str());
    return std::nullopt;
  }
}

} // namespace polyloom
