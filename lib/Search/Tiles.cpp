// Tiles for the caches: rectangular, and skewed in time.

#include "Search.h"

using namespace llvm;

namespace polyloom {

/// A register tile is no less doubtful for being inside another.
constexpr double TwoLevelMargin = 1.18;
/// A loop is not cut unless it is so many times as long as the tile. One of
/// varying length, of which the middle is counted, may yet be longer.
constexpr double LeastTiles = 1.25, LeastVaryingTiles = 0.6;
/// The side of a square for accesses that cross. A copy of 8-byte cells gets a
/// strip of so many rows instead, one line wide: that clashes with the fewest
/// strides in the sets of the cache, which prices do not know, as they depend
/// on the rows' lengths at run time.
constexpr int64_t SquareSide = 32, CopyStripRows = 64, CopyCellBytes = 8;
/// Tiles that bound temporaries: the cells of a row, the rows, and the rows if
/// those cannot be cut. The first two are multiples of every register tile.
constexpr int64_t ScratchColumns = 960, ScratchRows = 480,
                  WholeScratchRows = 64;
/// The cells of a strip of a row: enough for the prefetcher.
constexpr int64_t StripCells = 512;
/// Tiles in time take so many steps, or fewer where the skew takes much of each
/// side, and fill this share of the second cache level. Their sides are at most
/// so long. A line leaves room in the cache for so many more.
constexpr int64_t TimeSteps = 32, FewTimeSteps = 16;
constexpr double TimeCacheShare = 0.5, MaxTimeSide = 4096, LinesInCache = 16;
/// The cells of a row in a tile of a cube.
constexpr int64_t CubeStripCells = 256;

/// A size of zero leaves that axis out.
ScheduleTree Search::tile(const Task &T, ArrayRef<Axis> Band,
                          ArrayRef<int64_t> Sizes, Completion Complete) {
  if (Band.empty()) {
    Task Inner = T;
    Inner.Tiled = true;
    return Complete(Inner);
  }
  auto Rest = [&](const Task &Inner) {
    return tile(Inner, Band.drop_front(), Sizes.drop_front(), Complete);
  };
  if (Sizes[0] == 0)
    return Rest(T);
  return loop(T, {Band[0].At, Sizes[0]}, Rest);
}

/// Whether no statement has the same iterator on two of \p Band.
static bool isIndependent(ArrayRef<Axis> Band) {
  for (auto [Index, A] : enumerate(Band))
    for (const Axis &B : Band.take_front(Index))
      for (const auto &[Stmt, P] : A.At)
        if (P.Dim && P.Dim == B.At.at(Stmt).Dim)
          return false;
  return true;
}

static bool hasRegisterTile(const ScheduleNode &N) {
  return N.K == ScheduleNode::RegisterTile ||
         any_of(N.Children, [](const ScheduleTree &Child) {
           return hasRegisterTile(*Child);
         });
}

void Search::offerTiles(Choice &C, const Task &T, unsigned Leader,
                        ArrayRef<Axis> Axes) {
  unsigned Free = T.freeDims(S, Leader);
  if (T.Tiled || T.Panel || Axes.empty() || popcount(Free) < 2 ||
      (popcount(Free) > int(ShallowDepth) && T.Stmts.size() == 1 &&
       Rules.TileSizes.empty()))
    return;
  const StatementInfo &P = Cost.Infos[Leader];
  auto DimOf = [&](const Axis &A) { return A.At.at(Leader).Dim.value(); };
  auto Best = [&](const Task &Inner) { return best(Inner); };
  std::set<std::pair<bool, SmallVector<int64_t>>> Seen;
  enum Purpose { Reuse, Temporaries, Time };
  auto Offer = [&](ArrayRef<Axis> Band, SmallVector<int64_t> Sizes, Purpose For,
                   Completion Complete) {
    bool Skewed = For == Time;
    bool Asked = !Rules.TileSizes.empty();
    for (auto [Index, Size] : enumerate(Sizes))
      if (Asked)
        Size = Rules.tileSize(Index);
      else if (P.count(DimOf(Band[Index]), Typical.Size) <=
                   (For == Temporaries && !P.Coupled.empty() ? LeastVaryingTiles
                                                             : LeastTiles) *
                       double(Size) &&
               !(Skewed && Index == 0))
        Size = 0;
    if (!isIndependent(Band) || *max_element(Sizes) <= 1 ||
        !Seen.insert({Skewed, Sizes}).second)
      return;
    ScheduleTree Tree = tile(T, Band, Sizes, Complete);
    offer(C, T, Tree,
          For == Reuse && Tree && hasRegisterTile(*Tree) ? TwoLevelMargin
                                                         : TileMargin,
          Skewed && Family == Candidate::Skewed ? Preference::Family
                                                : ifSized(Preference::Tiles));
  };

  // Squares, for accesses that cross each other.
  bool Crosses = any_of(T.Stmts, [&](unsigned Stmt) {
    unsigned Dims = T.freeDims(S, Stmt), Along = 0;
    for (const AccessPattern &Use : Cost.Infos[Stmt].Accesses)
      if (popcount(Use.Moves & Dims) > 1)
        Along |= Use.Adjacent & Dims;
    return popcount(Along) > 1;
  });
  if (Axes.size() > 1 && ((Crosses && P.Counts.size() < ShallowDepth) ||
                          !Rules.TileSizes.empty())) {
    SmallVector<int64_t> Sides(Axes.size(), SquareSide);
    if (Axes.size() == 2 && T.Stmts.size() == 1 && P.Arithmetic.empty() &&
        P.Bits == CopyCellBytes * CHAR_BIT)
      Sides = {CopyStripRows, LineBytes / CopyCellBytes};
    Offer(Axes, Sides, Reuse, Best);
  }

  // Large tiles that bound the temporaries of a group which may then fall
  // apart.
  unsigned Depth = 0;
  for (const AccessPattern &Use : P.Accesses)
    Depth = std::max(Depth, S.Arrays[Use.ArrayId].Depth);
  SmallVector<int64_t> Sizes;
  for (const Axis &A : Axes)
    Sizes.push_back(DimOf(A) < Depth ? ScratchColumns : 0);
  if (auto Sides = count(Sizes, ScratchColumns);
      Sides && popcount(Free & ((1U << Depth) - 1)) > 1)
    *find(Sizes, ScratchColumns) = Sides > 1 ? ScratchRows : WholeScratchRows;
  if (componentsOf(T).size() > 1)
    Offer(Axes, Sizes, Temporaries,
          [&](const Task &Inner) { return apart(Inner); });

  // Strips of a loop that walks along rows, so that those stay in the cache.
  for (auto [Index, A] : enumerate(Axes))
    if (P.Accesses.back().Adjacent >> DimOf(A) & 1 && popcount(Free) > 2) {
      Sizes.assign(Axes.size(), 0);
      Sizes[Index] = StripCells;
      Offer(Axes, Sizes, Reuse, Best);
    }

  // Parallelograms that follow the data through several steps of an outer loop.
  SmallVector<Axis, 4> Band = {Axes[0]};
  for (unsigned Dim = 0; Dim < P.Counts.size() && Band.size() < ShallowDepth;
       ++Dim)
    if (Free >> Dim & 1 && Dim != DimOf(Axes[0])) {
      std::optional<Axis> A = alignSkewed(T, Leader, Dim, Band);
      if (!A)
        break;
      Band.push_back(*A);
    }
  if (all_of(Band, [&](const Axis &A) { return A.At.at(Leader).isPlain(); }))
    return;
  auto Steps = [&](const Task &Inner) { return loop(Inner, Axes[0], Best); };
  double Bytes = 0;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (A.Strides.size() + 1 >= Band.size() + (A.K == Array::Alternating) &&
        any_of(T.Stmts, [&, Id = Id](unsigned X) {
          return touches(S.Statements[X], Id);
        }))
      Bytes +=
          double(A.Strides.back().coefficient({})) * double(A.Bases.size());
  double Cells = double(M.Caches[1]) * TimeCacheShare / std::max(Bytes, 1.0);
  auto Fit = [](double Count) {
    return int64_t(bit_floor(uint64_t(std::clamp(Count, 2.0, MaxTimeSide))));
  };
  if (Band.size() == 2) {
    Offer(Band, {TimeSteps, Fit(Cells / LinesInCache)}, Time, Steps);
    Offer(Band, {FewTimeSteps, Fit(Cells / Typical.Size)}, Time, Steps);
  } else if (Band.size() == 3) {
    Offer(Band, {TimeSteps, Fit(Cells / StripCells), StripCells}, Time, Steps);
  } else {
    int64_t Side = Fit(std::sqrt(
        Cells / std::min<double>(CubeStripCells,
                                 P.count(DimOf(Band[3]), Typical.Size))));
    Offer(Band, {FewTimeSteps, Side, Side, CubeStripCells}, Time, Steps);
  }
}

} // namespace polyloom
