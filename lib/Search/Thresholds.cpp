#include "Thresholds.h"

#include "Search.h"
#include "polyloom/Model/Sizes.h"
#include "polyloom/Search/Scheduler.h"

using namespace llvm;

namespace polyloom {

/// Sizes are tried in steps of this factor, down to the least.
constexpr double SizeStep = 1.25, LeastSize = 6;
/// On loops shorter than this the estimate is least sure, and must promise
/// more.
constexpr double ShortSize = 64, ShortGain = 1.6;
/// The gain that a single short loop must leave, and one of fixed sizes.
constexpr double OddLoopGain = 1.2, FixedSizeGain = 1.1;
/// The most that is asked of the short loops beside a long one.
constexpr double MaxShortSide = 12;
/// A volume that the size test can still compute.
constexpr double MaxVolume = 1e15;
/// In old loops that take so long, a choice by timing costs about 2%.
constexpr double LeastTimedCycles = 4000;

double gainOf(const CostModel &Cost, const ScheduleNode &Source,
              const ScheduleNode &Root, Scenario When) {
  double New =
      Cost.M.Costs.price(Cost.features(Root, When) + Cost.entry(Root, When));
  When.AsWritten = true;
  return Cost.OfOldLoops.estimate(Source, When) / New;
}

unsigned mainStatement(const CostModel &Cost) {
  double Typical = typicalSize(Cost.S);
  return max_element(Cost.Infos,
                     [&](const StatementInfo &A, const StatementInfo &B) {
                       return A.volume(Typical) < B.volume(Typical);
                     }) -
         Cost.Infos.begin();
}

std::optional<SizeTest> sizeTestFor(const CostModel &Cost,
                                    const ScheduleNode &Source,
                                    const ScheduleNode &Root,
                                    const ScheduleNode *Smaller) {
  const Scop &S = Cost.S;
  double Typical = Cost.Size;
  unsigned Main = mainStatement(Cost);
  // A loop that adds no data, such as one over time steps, need not be long.
  auto AddsData = [&](unsigned Dim) {
    return any_of(Cost.Infos[Main].Accesses, [&](const AccessPattern &T) {
      return any_of(T.Factors, [&](auto &Row) { return Row[Dim] != 0; });
    });
  };
  // The loops of a deep nest are never all long, so a size that is safe for
  // each of them would ask for too large a volume. Each by itself gets a safe
  // length, if any is.
  bool IsDeep = count_if(seq(S.Statements[Main].depth()), AddsData) > 3;
  bool IsSafe = true;
  auto Wins = [&](Scenario When, double Margin) {
    // Far from the size that it was found for, a plan's price is less sure. In
    // a very deep nest, the data outgrows the caches within a few sizes.
    if (Smaller && !When.OddLoop &&
        S.Statements[Main].depth() <= ShallowDepth &&
        When.Size * When.Size < smallSize(S) * cachedSize(S) &&
        gainOf(Cost, Source, Root, When) < gainOf(Cost, Source, *Smaller, When))
      return false;
    When.Cautious = !IsDeep || (When.OddLoop && IsSafe);
    return gainOf(Cost, Source, Root, When) > Margin;
  };
  IsSafe = IsDeep &&
           Wins({Typical, S.Statements[Main].Loops[0], Typical}, LeastGain);
  double Size = Typical;
  // The gain may fade in one cache and come back in the next.
  double Next = Size / SizeStep;
  while (Next > LeastSize && Wins({Next}, 1)) {
    if (Wins({Next}, Next < ShortSize && !IsDeep ? ShortGain : LeastGain))
      Size = std::floor(Next);
    Next /= SizeStep;
  }

  SizeTest Test;
  const Statement &Stmt = S.Statements[Main];
  SmallVector<unsigned> InVolume;
  auto VolumeAt = [&](double Side) {
    double Volume = 1;
    for (unsigned Dim : InVolume)
      Volume *= std::max(Cost.Infos[Main].count(Dim, Side), Side);
    return Volume;
  };
  for (auto [Dim, Loop] : enumerate(Stmt.Loops)) {
    SizeTest::Extent Length(S, Main, 1U << Dim);
    if (parametersOf(Length.Count).empty())
      continue;
    double Full = Cost.Infos[Main].count(Dim, Size);
    double Most = IsDeep ? Cost.Infos[Main].count(Dim, Typical / 2) : Full;
    int64_t Short = 1;
    while (double(2 * Short) <= Most &&
           !Wins({Typical, Loop, double(Short)}, OddLoopGain))
      Short *= 2;
    Test.Extents.emplace_back(Length).Least = Short;
    Test.Extents.back().CountsToVolume = AddsData(Dim);
    if (AddsData(Dim) && Cost.Infos[Main].Counts[Dim].first > 0)
      InVolume.push_back(Dim);
  }
  // No clock corrects the estimate for a nest that is always tiny.
  if (Test.Extents.empty() &&
      !Wins({Typical},
            trialsFor(Cost.OfOldLoops, Source) ? FixedSizeGain : ShortGain))
    return std::nullopt;
  // A plan for small sizes takes no care of the caches.
  if (Typical <= smallSize(S) && !InVolume.empty()) {
    Next = Typical;
    while (Next < typicalSize(S) && Wins({Next * SizeStep}, LeastGain))
      Next *= SizeStep;
    if (Next < typicalSize(S))
      Test.MostVolume = int64_t(std::min(VolumeAt(Next), MaxVolume));
  }
  // One long loop does not make up for all the others being short.
  bool IsCube = Stmt.depth() == 3 && Test.Extents.size() == 3;
  for (unsigned Long = 0; IsCube && Long < 3; ++Long) {
    double Side = 2;
    while (Side < std::min(Size, MaxShortSide) &&
           !Wins({Side, Stmt.Loops[Long], Typical}, OddLoopGain))
      Side *= SizeStep;
    if (Side <= 2)
      continue;
    SizeTest::Extent Others = Test.Extents[(Long + 1) % 3];
    Others.Count = Others.Count.add(Test.Extents[(Long + 2) % 3].Count);
    Others.Dims |= Test.Extents[(Long + 2) % 3].Dims;
    Others.Least = int64_t(2 * Side);
    Others.CountsToVolume = false;
    Test.Extents.push_back(Others);
  }
  Test.LeastVolume = int64_t(std::min(VolumeAt(Size), MaxVolume));
  return Test;
}

static void addLaneStrides(const CostModel &Cost, const ScheduleNode &N,
                           SmallVectorImpl<StrideOf> &Strides) {
  for (const ScheduleTree &Child : N.Children)
    addLaneStrides(Cost, *Child, Strides);
  if (N.K != ScheduleNode::RegisterTile || N.Lanes == 1 ||
      N.Axes.back().Step <= CacheWays)
    return;
  for (const auto &[Stmt, Lanes] : N.Axes.back().At)
    for (const AccessPattern &A : Cost.Infos[Stmt].Accesses) {
      const Array &Of = Cost.S.Arrays[A.ArrayId];
      for (unsigned Index = Of.firstStrided();
           Of.K != Array::Temporary && Index + 1 < A.Factors.size(); ++Index)
        if (A.Factors[Index][Lanes.Dim.value()] &&
            Of.Strides[Index].asConstant().value_or(0) % RoundStride == 0 &&
            none_of(Strides, [&](const StrideOf &Known) {
              return Known.in(Cost.S) == Of.Strides[Index];
            }))
          Strides.push_back({A.ArrayId, Index});
    }
}

SmallVector<StrideOf, 2> oddStridesFor(const CostModel &Cost,
                                       const ScheduleNode &Source,
                                       const ScheduleNode &Root) {
  SmallVector<StrideOf, 2> Strides;
  Scenario When{std::min(Cost.Size, cachedSize(Cost.S))};
  When.Cautious = When.RoundRows = true;
  if (gainOf(Cost, Source, Root, When) < 1)
    addLaneStrides(Cost, Root, Strides);
  return Strides;
}

std::optional<Trials> trialsFor(const CostModel &Cost,
                                const ScheduleNode &Source) {
  unsigned Main = mainStatement(Cost);
  const StatementInfo &P = Cost.Infos[Main];
  Trials How;
  SmallVector<unsigned> Varying;
  for (unsigned Dim = 0; Dim < P.Counts.size(); ++Dim)
    if (SizeTest::Extent Length(Cost.S, Main, 1U << Dim);
        !parametersOf(Length.Count).empty()) {
      How.Sizes.Extents.push_back(Length);
      Varying.push_back(Dim);
    }
  auto CyclesPerUnit = [&](Scenario When) {
    When.AsWritten = true;
    double Cycles = Cost.estimate(Source, When);
    for (unsigned Dim : Varying)
      Cycles /= P.count(Dim, When.Size);
    return Cycles;
  };
  Scenario Lucky{ShortSize};
  Lucky.Cautious = true;
  How.OldCycles = CyclesPerUnit({Cost.Size});
  How.Sizes.LeastVolume = std::llround(std::ceil(
      std::min(LeastTimedCycles / std::min(CyclesPerUnit(Lucky), How.OldCycles),
               MaxVolume)));
  if (Varying.empty() && How.Sizes.LeastVolume > 1)
    return std::nullopt;
  return How;
}

ShortLoops shortLoopsOf(const CostModel &Cost) {
  // Past this much arithmetic in an iteration, even one vector makes up for the
  // checks before a loop.
  constexpr double MaxCycles = 3.5;
  const Scop &S = Cost.S;
  std::set<unsigned> Outer;
  for (const Statement &Stmt : S.Statements)
    if (Stmt.depth())
      Outer.insert(Stmt.Loops.begin(), Stmt.Loops.end() - 1);

  ShortLoops Short;
  std::map<unsigned, double> Cycles;
  for (auto [Index, Stmt, P] : enumerate(S.Statements, Cost.Infos)) {
    if (!Stmt.depth() || Outer.count(Stmt.Loops.back()))
      continue;
    isl::pw_aff Count = tripCount(S, Index, Stmt.depth() - 1);
    if (parametersOf(Count).empty())
      continue;
    auto [Sum, IsNew] = Cycles.try_emplace(Stmt.Loops.back());
    if (IsNew)
      Short.Counts.push_back(Count);
    for (const StatementBody::Operation &Op : P.Arithmetic)
      Sum->second += Cost.M.Costs.Cycles[Op.Kind];
    if (Sum->second > MaxCycles)
      return {};
  }
  return Short;
}

} // namespace polyloom
