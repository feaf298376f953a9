#include "polyloom/Search/Mapper.h"
#include "polyloom/Plan/Legality.h"

#include "../Threads.h"
#include "Planner.h"
#include "Staging.h"

using namespace llvm;

namespace polyloom {

/// A typical clock, by which the CPU's prices become times.
constexpr double CyclesPerSecond = 3e9;
/// The fewest instances of the main statement that go to the GPU on request,
/// and for which it is worth working out whether they should.
constexpr int64_t LeastForGpu = 1 << 12, LeastForAuto = 1 << 18;

static SizeTest sizeTestFor(const Scop &S, unsigned Main, int64_t Least) {
  SizeTest Test;
  Test.LeastVolume = Least;
  for (unsigned Dim = 0; Dim < S.Statements[Main].depth(); ++Dim) {
    SizeTest::Extent Length(S, Main, 1U << Dim);
    if (!parametersOf(Length.Count).empty())
      Test.Extents.push_back(Length);
    else if (isl::val Fixed = Length.Count.floor().max_val(); Fixed.is_int())
      Test.LeastVolume = divideCeilSigned(Test.LeastVolume, toInt(Fixed));
  }
  if (Test.Extents.empty() && Test.LeastVolume > 1)
    throw Unsupported("it is too small; -polyloom-force offloads it anyway");
  return Test;
}

static SmallVector<StringRef> summarize(const Plan &Map) {
  SmallVector<StringRef> Words = {"offloaded"};
  auto IsFront = [](const Axis *A) {
    return any_of(make_second_range(A->At),
                  [](const Position &P) { return P.Dim && !P.isPlain(); });
  };
  if (any_of(Map.Kernels,
             [&](const Kernel &K) { return any_of(K.host(), IsFront); }))
    Words.push_back("skewed");
  if (any_of(Map.Kernels, [](const Kernel &K) { return K.Fused.has_value(); }))
    Words.push_back("fused");
  if (any_of(Map.Kernels, [](const Kernel &K) { return !K.Folds.empty(); }))
    Words.push_back("reduced");
  bool Contracts = any_of(Map.Kernels, std::mem_fn(&Kernel::isContraction));
  if (Contracts ||
      any_of(Map.Kernels, [](const Kernel &K) { return K.Staged.has_value(); }))
    Words.push_back("staged");
  if (Contracts)
    Words.push_back("register-tiled");
  return Words;
}

/// The bytes that cross at the typical size.
static double trafficOf(const CostModel &Cost, const GpuPlanner &Planner) {
  std::map<unsigned, double> Bytes;
  for (auto [Stmt, P] : enumerate(Cost.Infos))
    for (const AccessPattern &Use : P.Accesses)
      Bytes[Use.ArrayId] = std::max(
          Bytes[Use.ArrayId], Use.Bytes * Planner.volume(Stmt, Use.Moves));
  double Sum = 0;
  for (auto [Id, Each] : Bytes)
    if (const Array &A = Cost.S.Arrays[Id]; A.K != Array::Temporary)
      Sum += A.Written ? 2 * Each : Each;
  return Sum;
}

Plan chooseMapping(const Scop &S, ArrayRef<Dependence> Deps, const Plan &OnCpu,
                   const Machine &M, const Options &Opts, IslContext &Isl) {
  Plan Map;
  Constraints Rules(Opts);
  Isl.phase("mapping to the GPU", [&] {
    CostModel Cost(S, M, Rules);
    DependenceGraph Pieces(Deps);
    GpuPlanner Planner(Cost, Pieces);
    if (!Rules.AllSizes)
      Map.Sizes = sizeTestFor(S, Planner.mainStatement(),
                              Opts.RunOn == Processor::Gpu ? LeastForGpu
                                                           : LeastForAuto);
    GpuPlanner::Subplan Best = Planner.run();
    if (!Best.Tree)
      throw Unsupported("its main statement has no parallel loop");
    Map.Root = Best.Tree;
    Map.Kernels = Best.Kernels;
    for (Kernel &K : Map.Kernels)
      K.Staged = planStaging(Cost, K);

    double Instances = 0;
    for (unsigned Stmt = 0; Stmt < S.Statements.size(); ++Stmt)
      Instances += Planner.volume(Stmt);
    double Before = Cost.estimate(*OnCpu.Root, {typicalSize(S)}) /
                    CyclesPerSecond / (OnCpu.Team ? TypicalThreads : 1);
    if (Opts.RunOn == Processor::Auto && Rules.MayKeepOldLoops)
      Map.CpuSeconds = Before / Instances;
    Map.Gain = Before / (RunSeconds + Best.Seconds +
                         trafficOf(Cost, Planner) / BytesPerSecond);
  });
  std::string Violation = Isl.phase(
      "the legality check", [&] { return findViolation(S, Deps, Map); });
  if (!Violation.empty())
    throw Unsupported(Violation);
  Map.Summary = summarize(Map);
  return Map;
}

} // namespace polyloom
