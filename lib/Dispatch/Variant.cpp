#include "polyloom/Dispatch/Variant.h"

#include "ShortLoops.h"

using namespace llvm;

namespace polyloom {

static Variant variantOf(const Scop &S, const Plan &P) {
  Variant New{P.isOnGpu() ? Variant::Gpu
              : P.Team    ? Variant::Team
                          : Variant::Serial,
              &P};
  New.When.Needs = P.Needs;
  New.When.Sizes = P.Sizes;
  New.When.OddStrides = P.OddStrides;
  New.When.OnTrial = P.OnTrial;
  New.When.DenseData = P.NeedsDenseData;
  if (P.Team) {
    New.When.Rows = P.Team->Rows;
    // Where the bits are open, the thread count must not choose the code.
    if (!S.hasOpenBits())
      New.When.LeastThreads = P.Team->LeastThreads;
  }
  return New;
}

std::vector<Variant> listVariants(const Scop &S, const Placement &Where,
                                  const Decision &Order,
                                  const std::list<Ast> &Code,
                                  const GpuHost *Gpu) {
  std::vector<Variant> List;
  if (Gpu)
    List.emplace_back(variantOf(S, Gpu->Map)).Host = Gpu;
  for (auto [P, Loops] : zip_equal(Order.Chosen, Code))
    List.emplace_back(variantOf(S, P)).Loops = &Loops;
  if (!Code.empty() && mayCopyShortLoops(S, Where, Order.Short))
    List.emplace_back(Variant{Variant::Short}).When.Inner = Order.Short;
  List.push_back({Variant::Original});
  return List;
}

} // namespace polyloom
