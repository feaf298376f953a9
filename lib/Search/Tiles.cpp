// Tiles for the caches: rectangular, and skewed in time.

#include "Search.h"

using namespace llvm;

namespace polyloom {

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
      (popcount(Free) > 4 && T.Stmts.size() == 1 && Rules.TileSizes.empty()))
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
                   (For == Temporaries && !P.Coupled.empty() ? 0.6 : 1.25) *
                       double(Size) &&
               !(Skewed && Index == 0))
        Size = 0;
    if (!isIndependent(Band) || *max_element(Sizes) <= 1 ||
        !Seen.insert({Skewed, Sizes}).second)
      return;
    ScheduleTree Tree = tile(T, Band, Sizes, Complete);
    // A register tile is no less doubtful for being inside another.
    double Margin =
        For == Reuse && Tree && hasRegisterTile(*Tree) ? 1.18 : 1.12;
    offer(C, T, Tree,
          Skewed && Family == Candidate::Skewed ? 1e-6
          : Asked                               ? 1e-3
                                                : Margin);
  };

  // Squares, for accesses that cross each other.
  bool Crosses = any_of(T.Stmts, [&](unsigned Stmt) {
    unsigned Dims = T.freeDims(S, Stmt), Along = 0;
    for (const AccessPattern &Use : Cost.Infos[Stmt].Accesses)
      if (popcount(Use.Moves & Dims) > 1)
        Along |= Use.Adjacent & Dims;
    return popcount(Along) > 1;
  });
  if (Axes.size() > 1 &&
      ((Crosses && P.Counts.size() <= 3) || !Rules.TileSizes.empty())) {
    SmallVector<int64_t> Sides(Axes.size(), 32);
    // For a copy of wide elements, a strip one line wide clashes with the
    // fewest strides.
    if (Axes.size() == 2 && T.Stmts.size() == 1 && P.Arithmetic.empty() &&
        P.Bits == 64)
      Sides = {64, 8};
    Offer(Axes, Sides, Reuse, Best);
  }

  // Large tiles that bound the temporaries of a group which may then fall
  // apart.
  unsigned Depth = 0;
  for (const AccessPattern &Use : P.Accesses)
    Depth = std::max(Depth, S.Arrays[Use.ArrayId].Depth);
  SmallVector<int64_t> Sizes;
  for (const Axis &A : Axes)
    Sizes.push_back(DimOf(A) < Depth ? 960 : 0);
  // Where rows cannot be cut, a few of them take enough memory.
  if (auto Sides = count(Sizes, 960);
      Sides && popcount(Free & ((1U << Depth) - 1)) > 1)
    *find(Sizes, 960) = Sides > 1 ? 480 : 64;
  if (Deps.components(T.Open, T.Stmts).size() > 1)
    Offer(Axes, Sizes, Temporaries,
          [&](const Task &Inner) { return apart(Inner); });

  // Strips of a loop that walks along rows, so that those stay in the cache.
  for (auto [Index, A] : enumerate(Axes))
    if (P.Accesses.back().Adjacent >> DimOf(A) & 1 && popcount(Free) > 2) {
      Sizes.assign(Axes.size(), 0);
      Sizes[Index] = 512;
      Offer(Axes, Sizes, Reuse, Best);
    }

  // Parallelograms that follow the data through several steps of an outer loop.
  SmallVector<Axis, 4> Band = {Axes[0]};
  for (unsigned Dim = 0; Dim < P.Counts.size() && Band.size() < 4; ++Dim)
    if (Free >> Dim & 1 && Dim != DimOf(Axes[0])) {
      std::optional<Axis> A = alignSkewed(T, Leader, Dim, Band);
      if (!A)
        break;
      Band.push_back(*A);
    }
  if (all_of(Band, [&](const Axis &A) { return A.At.at(Leader).isPlain(); }))
    return;
  auto Steps = [&](const Task &Inner) { return loop(Inner, Axes[0], Best); };
  // Each shape fills about half of the second cache level.
  double Bytes = 0;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (A.Strides.size() + 1 >= Band.size() + (A.K == Array::Alternating) &&
        any_of(T.Stmts, [&, Id = Id](unsigned X) {
          return touches(S.Statements[X], Id);
        }))
      Bytes +=
          double(A.Strides.back().coefficient({})) * double(A.Bases.size());
  double Cells = double(M.Caches[1]) / 2 / std::max(Bytes, 1.0);
  auto Fit = [](double Count) {
    return int64_t(bit_floor(uint64_t(std::clamp(Count, 2.0, 4096.0))));
  };
  if (Band.size() == 2) {
    Offer(Band, {32, Fit(Cells / 16)}, Time, Steps);
    Offer(Band, {16, Fit(Cells / Typical.Size)}, Time, Steps);
  } else if (Band.size() == 3) {
    Offer(Band, {32, Fit(Cells / 512), 512}, Time, Steps);
  } else {
    int64_t Side = Fit(std::sqrt(
        Cells / std::min(256.0, P.count(DimOf(Band[3]), Typical.Size))));
    Offer(Band, {16, Side, Side, 256}, Time, Steps);
  }
}

} // namespace polyloom
