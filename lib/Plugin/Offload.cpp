#include "Offload.h"

#include "Remarks.h"

#include "polyloom/Search/Mapper.h"

using namespace llvm;

namespace polyloom {

GpuHost offload(Scop &S, const Placement &Where, ArrayRef<Dependence> Deps,
                const Decision &OnCpu, const Function &F, const Machine &Host,
                const Options &Opts, IslContext &Isl) {
  if (is_contained(OnCpu.Serial.Summary, "imported"))
    throw Unsupported("its schedule comes from a JScop file");
  if (!Host.HasHeap)
    throw Unsupported("the GPU's runtime needs Linux and its C library's heap");
  screenForGpu(S, F, Opts);
  Plan Rival = OnCpu.Serial;
  if (!OnCpu.Chosen.empty())
    Rival.Team = OnCpu.Chosen.front().Team;
  return emitGpuHost(S, Where, chooseMapping(S, Deps, Rival, Host, Opts, Isl),
                     F.getName(), nestName(userLocation(S.Loc), F), Opts, Isl);
}

} // namespace polyloom
