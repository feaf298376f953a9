#include "Bottlenecks.h"

#include "Thresholds.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

/// A part of the price that is worth naming, and a gain that is.
constexpr double NotableShare = 0.4, NotableGain = 1.05;

/// A dependence that keeps the innermost loop of \p Stmt in order, as text.
static std::string orderOf(const Scop &S, ArrayRef<Dependence> Deps,
                           unsigned Stmt) {
  ArrayRef<unsigned> Loops = S.Statements[Stmt].Loops;
  for (const Dependence &D : Deps)
    if (!Loops.empty() && !D.Commutes && isCarried(S, D, Loops.back()))
      return formatv("{0} keeps the loop over {1} in order", describe(S, D),
                     S.Loops[Loops.back()].Name);
  return "";
}

std::string bottleneckOf(const CostModel &Cost, ArrayRef<Dependence> Deps,
                         const Plan &Best) {
  if (Best.Gain >= NotableGain)
    return formatv("the best is estimated at {0:F2} times as fast, which is "
                   "too little to rely on",
                   Best.Gain);
  Features All = Cost.features(*Best.Root, {Cost.Size});
  auto Dominate = [&](std::initializer_list<Feature> Kinds) {
    Features Part;
    for (Feature Kind : Kinds)
      Part[Kind] = All[Kind];
    return Cost.M.Costs.price(Part) > NotableShare * Cost.M.Costs.price(All);
  };
  std::string Order = orderOf(Cost.S, Deps, mainStatement(Cost));
  if (Dominate({Feature::MissL1, Feature::MissL2, Feature::MissL3}))
    return "it is bound by the bandwidth of memory, and no order reuses more "
           "of its data";
  if (Dominate(
          {Feature::ChainCycle, Feature::ChainReload, Feature::ChainGather}))
    return "it is bound by latency" + (Order.empty() ? "" : ", since " + Order);
  if (Dominate({Feature::LibraryCall, Feature::VectorCall}))
    return "its time goes to calls of the math library";
  if (Dominate({Feature::FloatDivide, Feature::DoubleDivide, Feature::FloatRoot,
                Feature::DoubleRoot, Feature::IntegerDivide}))
    return "its time goes to divisions or square roots";
  return Order.empty() ? "LLVM does as well on the loops as they are" : Order;
}

} // namespace polyloom
