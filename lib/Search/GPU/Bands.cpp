// Spreads the parallel loops of one kernel over threads, and prices it.

#include "Planner.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Records.h"
#include "polyloom/Model/Sizes.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

/// The threads of a warp, of a block, and along each side of a contraction's.
constexpr unsigned WarpThreads = 32, BlockThreads = 256, ProductThreads = 16;
/// Memory bounds plain kernels. A contraction counts each cell as a thread.
constexpr StatementTime Coalesced = {40e-9, 4000}, Scattered = {40e-9, 1000},
                        Staged = {100e-9, 100000};
/// Those paces are for statements of up to so many operations.
constexpr double PacedOperations = 10;
/// A grid so many times as wide as an iterator's range would mostly be idle.
constexpr int64_t MaxGridWaste = 8;
/// The side of each thread's tile of a contraction, and the depth of its
/// slices: for two operands of narrow numbers or of doubles, which the
/// registers just hold, and for others. Thinner slices would be mostly
/// barriers.
constexpr int64_t LargeThreadTile = 8, LargeTileDepth = 8, ThreadTile = 4,
                  ThreadTileDepth = 16, LeastSliceDepth = 4;
constexpr unsigned NarrowBits = 32;
/// A shorter sum does not pay for staging; a longer one is at least so many
/// times as fast as in a plain kernel.
constexpr double LeastProductDepth = 8, LeastStagingGain = 2;

/// Whether subscript \p Dim of \p A takes only a few values, as over fields.
static bool isNarrow(const Array &A, size_t Dim) {
  if (Dim < A.Depth)
    return false;
  const Range &R = A.Extent[Dim - A.Depth];
  return R.High.sub(R.Low).floor().max_val().lt(MaxInterleaving);
}

static bool isSkewed(const ScheduleNode &Loop, unsigned Stmt) {
  const Position &At = Loop.Axes[0].At.at(Stmt);
  return At.Dim && !At.isPlain();
}

/// How many accesses of \p Stmt make neighbours along \p A touch cells that are
/// far apart on the device, where each array is a dense box.
unsigned GpuPlanner::scattered(unsigned Stmt, const Axis &A) const {
  std::optional<unsigned> Dim = A.At.at(Stmt).Dim;
  unsigned Count = 0;
  for (const AccessPattern &Use : Cost.Infos[Stmt].Accesses) {
    const Array &Arr = S.Arrays[Use.ArrayId];
    if (!Dim || Arr.Indirect || Arr.Extent.empty())
      continue;
    size_t Last = Use.Factors.size() - 1;
    while (Last > 0 && isNarrow(Arr, Last))
      --Last;
    Count += std::abs(Use.Factors[Last][*Dim]) > MaxInterleaving ||
             any_of(ArrayRef(Use.Factors).take_front(Last),
                    [&](const auto &Row) { return Row[*Dim] != 0; });
  }
  return Count;
}

/// Whether iterator \p Dim of \p Stmt stays close to one of \p Others, as in a
/// banded matrix. The grid is a box, and most of that would be idle.
bool GpuPlanner::slides(unsigned Stmt, unsigned Dim, unsigned Others) const {
  auto Ties = [&](const StatementInfo::Coupling &C) {
    return C.Dims >> Dim & 1 && C.Dims & Others;
  };
  if (none_of(Cost.Infos[Stmt].Coupled, Ties))
    return false;
  isl::set Sample = S.Statements[Stmt].Domain.intersect_params(
      sampleParameters(S, int64_t(Size)));
  return Sample.dim_max_val(Dim)
      .sub(Sample.dim_min_val(Dim))
      .gt(MaxGridWaste * int64_t(volume(Stmt, 1U << Dim)));
}

/// The one that is best for neighbouring threads comes last.
SmallVector<Axis, 4> GpuPlanner::parallelAxes(const Task &T) {
  SmallVector<std::pair<double, Axis>, 4> Ranked;
  std::map<unsigned, unsigned> Taken;
  for (const Axis &A : axesOf(T)) {
    auto Wastes = [&](unsigned Stmt) {
      std::optional<unsigned> Dim = A.At.at(Stmt).Dim;
      return Dim &&
             (Taken[Stmt] >> *Dim & 1 || slides(Stmt, *Dim, Taken[Stmt]));
    };
    if (any_of(T.Stmts, Wastes) ||
        !all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); }))
      continue;
    double Waste = 0;
    for (unsigned Stmt : T.Stmts)
      if (std::optional<unsigned> Dim = A.At.at(Stmt).Dim) {
        Taken[Stmt] |= 1U << *Dim;
        Waste += volume(Stmt) * scattered(Stmt, A);
      }
    Ranked.push_back({Waste, A});
  }
  stable_sort(Ranked, [](auto &X, auto &Y) { return X.first > Y.first; });
  return SmallVector<Axis, 4>(make_second_range(Ranked));
}

/// Completes \p K, which has its times, with loops for \p Band around \p Body.
GpuPlanner::Subplan GpuPlanner::kernel(const Task &T, ArrayRef<Axis> Band,
                                       Kernel K, Search::Completion Body) {
  --Effort;
  std::function<ScheduleTree(const Task &)> Nest = [&](const Task &Inner) {
    size_t Level = Inner.Above.size() - T.Above.size();
    return Level == Band.size() ? Body(Inner)
                                : Finder.loop(Inner, Band[Level], Nest);
  };
  K.Root = Nest(T);
  if (!K.Root)
    return {};
  for (K.Body = K.Root.get(); K.Around.size() < Band.size();
       K.Body = K.Body->Children[0].get())
    K.Around.push_back(&K.Body->Axes[0]);

  double Launches = 1, Seconds = 0;
  for (auto &[Stmt, P] : K.Times) {
    for (const Axis &A : Band)
      if (std::optional<unsigned> Dim = A.At.at(Stmt).Dim)
        P.Spread |= 1U << *Dim;
    if (Stmt == Main && !P.Spread)
      return {};
    P.Seconds *= std::max(1.0, double(S.Statements[Stmt].Nodes.size()) /
                                   PacedOperations);
    Seconds +=
        volume(Stmt) * P.Seconds / std::min(volume(Stmt, P.Spread), P.Threads);
    double Steps = 1;
    for (const ScheduleNode *Loop : T.Above) {
      double Positions = 1;
      for (auto [Dim, Factor] : enumerate(Loop->Axes[0].At.at(Stmt).Factors))
        Positions += double(std::abs(Factor)) * (volume(Stmt, 1U << Dim) - 1);
      Steps *= Positions;
    }
    Launches = std::max(Launches, Steps);
  }
  return {K.Root,
          {K},
          Launches * (K.Folds.empty() ? 1 : 2) * LaunchSeconds + Seconds,
          Launches};
}

/// With or without sharing the cells that whole loops fold their values into.
GpuPlanner::Subplan GpuPlanner::threads(const Task &T) {
  SmallVector<unsigned> Folds;
  for (unsigned Stmt : T.Stmts) {
    const Statement &Each = S.Statements[Stmt];
    unsigned Free = T.freeDims(S, Stmt);
    if (Free && !(iteratorsOf(Each.Write, Each.depth()) & Free) &&
        isFold(Each) && !endingDims(S, Each) &&
        count_if(T.Stmts,
                 [&](unsigned Other) {
                   return touches(S.Statements[Other], Each.Write.ArrayId);
                 }) == 1 &&
        none_of(T.Above, [&](const ScheduleNode *Loop) {
          return isSkewed(*Loop, Stmt);
        }))
      Folds.push_back(Stmt);
  }
  Subplan Apart = threads(T, {});
  if (Folds.empty())
    return Apart;
  Task Loose = T;
  erase_if(Loose.Open, [&](unsigned Id) {
    return Deps[Id].Accumulates && is_contained(Folds, Deps[Id].Source);
  });
  Subplan Shared = threads(Loose, Folds);
  return Shared.Seconds < Apart.Seconds ? Shared : Apart;
}

GpuPlanner::Subplan GpuPlanner::threads(const Task &T,
                                        ArrayRef<unsigned> Folds) {
  SmallVector<Axis, 4> Band = parallelAxes(T);
  Kernel K{};
  K.Folds.assign(Folds.begin(), Folds.end());
  for (unsigned Stmt : T.Stmts)
    K.Times[Stmt] =
        !Band.empty() && scattered(Stmt, Band.back()) ? Scattered : Coalesced;
  auto Fit = [&](const Axis &A, unsigned Most) {
    unsigned Leader = Finder.leaderOf(T).value();
    double Count = volume(Leader, 1U << A.At.at(Leader).Dim.value());
    return unsigned(PowerOf2Ceil(uint64_t(std::min<double>(Count, Most))));
  };
  // A single loop has few threads, which small blocks spread more widely.
  if (Band.size() == 1)
    K.Width = BlockThreads / 2;
  if (Band.size() > 1) {
    K.Height =
        Fit(Band.end()[-2], BlockThreads / Fit(Band.back(), WarpThreads));
    K.Width = Fit(Band.back(), BlockThreads / K.Height);
  }
  return kernel(T, Band, K,
                [&](const Task &Inner) { return Finder.inSourceOrder(Inner); });
}

/// The largest tile for each thread that the registers hold, and the deepest
/// slices of which two fit into shared memory. False if none do.
static bool sizeProduct(ScheduleNode::Product &P, const Operands &Parts,
                        const Type *Cell, double Shorter) {
  auto Count = int64_t(Parts.Rows.size() + Parts.Columns.size());
  bool Large = (Parts.Bits <= NarrowBits || Cell->isDoubleTy()) && Count == 2 &&
               Shorter >= LargeThreadTile * ProductThreads;
  P.TileRows = P.TileColumns = Large ? LargeThreadTile : ThreadTile;
  P.BlockRows = P.BlockColumns = P.TileRows * ProductThreads;
  for (P.BlockDepth = Large ? LargeTileDepth : ThreadTileDepth;
       P.BlockDepth >= LeastSliceDepth; P.BlockDepth /= 2)
    if (2 * Count * P.BlockDepth *
            (P.BlockRows * Parts.Bits / CHAR_BIT + SharedPadding) <=
        SharedBytes)
      return true;
  return false;
}

GpuPlanner::Subplan GpuPlanner::contraction(const Task &T) {
  unsigned Stmt = T.Stmts[0], Free = T.freeDims(S, Stmt);
  const Statement &Update = S.Statements[Stmt];
  unsigned Depths = Free & ~Cost.Infos[Stmt].Accesses.back().Moves;
  auto Skews = [&](const ScheduleNode *Loop) { return isSkewed(*Loop, Stmt); };
  if (!Cost.Rules.AllowsRegisterTiles || !Cost.Rules.AllowsTiles ||
      T.Stmts.size() > 1 || popcount(Depths) != 1 || Update.Guard ||
      Update.Domain.n_basic_set() != 1 || Update.Domain.involves_locals() ||
      any_of(T.Above, Skews) ||
      any_of(T.Open, [&](unsigned Id) { return !Deps[Id].Accumulates; }))
    return {};
  SmallVector<Axis, 4> Band = parallelAxes(T);
  if (Band.size() < 2 || int(Band.size()) + 1 != popcount(Free))
    return {};

  // Operands are staged, so only the cells need to lie along the columns.
  auto DimOf = [&](size_t Index) {
    return Band[Index].At.at(Stmt).Dim.value();
  };
  const AccessPattern &Cell = Cost.Infos[Stmt].Accesses.back();
  auto Rank = [&](const Axis &A) {
    return find_if(Cell.Factors, [&](const auto &Row) {
      return Row[A.At.at(Stmt).Dim.value()] != 0;
    });
  };
  stable_sort(Band, [&](auto &X, auto &Y) { return Rank(X) < Rank(Y); });
  for (size_t Column = Band.size(); Column-- > 0;)
    for (size_t Row = Column; Row-- > 0;) {
      ScheduleNode N{ScheduleNode::Contraction};
      N.Stmt = Stmt;
      N.Shape = {DimOf(Row), DimOf(Column), unsigned(countr_zero(Depths))};
      const ScheduleNode::Product &P = N.Shape;
      std::optional<Operands> Parts =
          operandsOf(Update, P.Row, P.Column, P.Depth);
      double Shorter =
          std::min(volume(Stmt, 1U << P.Row), volume(Stmt, 1U << P.Column));
      if (!Parts || Shorter < ProductThreads ||
          volume(Stmt, Depths) < LeastProductDepth ||
          !sizeProduct(N.Shape, *Parts, Update.Write.Ty, Shorter))
        continue;
      Band.erase(Band.begin() + Column);
      Band.erase(Band.begin() + Row);
      Kernel K{};
      K.Width = K.Height = ProductThreads;
      K.Times[Stmt] = {Staged.Seconds, Staged.Threads,
                       1U << P.Row | 1U << P.Column};
      // Where the threads are too few, a plain kernel has no more of them.
      Subplan Tiled = kernel(T, Band, K, [&](const Task &) {
        return std::make_shared<ScheduleNode>(N);
      });
      Tiled.Seconds =
          std::min(Tiled.Seconds, threads(T).Seconds / LeastStagingGain);
      return Tiled;
    }
  return {};
}

} // namespace polyloom
