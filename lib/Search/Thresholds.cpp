#include "Thresholds.h"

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

double gainOf(const CostModel &Cost, const ScheduleNode &Source,
              const ScheduleNode &Root, Scenario When) {
  double New =
      Cost.M.Costs.price(Cost.features(Root, When) + Cost.entry(Root, When));
  When.AsWritten = true;
  return Cost.estimate(Source, When) / New;
}

std::optional<SizeTest> sizeTestFor(const CostModel &Cost,
                                    const ScheduleNode &Source,
                                    const ScheduleNode &Root) {
  const Scop &S = Cost.S;
  double Typical = typicalSize(S);
  auto Stmts = to_vector(seq<unsigned>(S.Statements.size()));
  unsigned Main = *max_element(Stmts, [&](unsigned A, unsigned B) {
    return Cost.Infos[A].volume(Typical) < Cost.Infos[B].volume(Typical);
  });
  // The loops of a deep nest are never all long, so a size that is safe for
  // each of them would ask for too large a volume. Each by itself gets a safe
  // length, if any is.
  bool IsDeep = S.Statements[Main].depth() > 3;
  bool IsSafe = true;
  auto Wins = [&](Scenario When, double Margin) {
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
      Size = Next;
    Next /= SizeStep;
  }

  SizeTest Test;
  const Statement &Stmt = S.Statements[Main];
  double Least = 1;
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
    // A loop that adds no data, such as one over time steps, need not be long.
    bool Repeats = all_of(Cost.Infos[Main].Accesses, [Dim = Dim](auto &T) {
      return all_of(T.Factors, [&](auto &Row) { return Row[Dim] == 0; });
    });
    Test.Extents.back().CountsToVolume = !Repeats;
    if (!Repeats)
      Least *=
          Cost.Infos[Main].Counts[Dim].first > 0 ? std::max(Full, Size) : 1;
  }
  if (Test.Extents.empty() && !Wins({Typical}, FixedSizeGain))
    return std::nullopt;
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
  Test.LeastVolume = int64_t(std::min(Least, MaxVolume));
  return Test;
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
