// What a schedule keeps in memory, and what it moves through each cache.

#include "Estimate.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

/// How much of each level holds useful data.
constexpr double UsableShare[] = {0.75, 0.7, 0.5};
/// The guessed length of a scratch row.
constexpr double ScratchRow = 256;
/// Adjacent rows of at most so many bytes are one run to the prefetcher.
constexpr int64_t MaxStructureBytes = 256;
/// Two accesses to an array cover one area if their spans are within this
/// factor of each other. It is widened by offsets of less than so many cells.
constexpr double SameSpan = 1.3;
constexpr int64_t NearOffset = 16;
/// Each run of adjacent lines counts as so many lines longer: for the room that
/// it takes, since far lines fill the sets of a cache unevenly; and for its
/// misses in the first and in the further levels, where the prefetcher needs a
/// few lines to get going.
constexpr double RunRoom = 2, RunMisses[] = {0.5, 4, 4};
/// The prefetcher follows so many long runs at a time. More slow it down, by up
/// to a factor.
constexpr double MaxStreams = 8, LongRunLines = 8, MaxStreamSlowdown = 3;
/// Of two iterators that stay close, one is long if it has so many times the
/// values of the other.
constexpr double NarrowBand = 4;

/// Finds the temporaries that stay in registers; returns the bytes of the rest.
double Estimate::placeTemporaries(const ScheduleNode &Root,
                                  ArrayRef<const ScheduleNode *> Above,
                                  ArrayRef<LeafState> All) {
  Places.resize(S.Arrays.size());
  std::vector<const LeafState *> LeafOf(S.Statements.size());
  for (const LeafState &V : reverse(All))
    LeafOf[V.Leaf->Stmt] = &V;
  double Bytes = 0;
  for (unsigned Id = 0; Id < Model.Users.size(); ++Id) {
    ArrayRef<unsigned> Users = Model.Users[Id];
    const Array &A = S.Arrays[Id];
    if (A.K != Array::Temporary)
      continue;
    const LeafState *User = nullptr;
    bool Whole = true;
    for (unsigned Stmt : Users) {
      Whole &= LeafOf[Stmt] != nullptr;
      User = LeafOf[Stmt] ? LeafOf[Stmt] : User;
    }
    if (!User)
      continue;
    if (!Whole) {
      // It stays in a register if the loops above fix all of its copies.
      Places[Id].InRegisters =
          A.Extent.empty() && all_of(seq(A.Depth), [&](unsigned D) {
            return any_of(Above, [&](const ScheduleNode *N) {
              return N->Axes[0].Step == 1 &&
                     N->Axes[0].At.at(User->Leaf->Stmt).Dim == D &&
                     all_of(Users, [&](unsigned Stmt) {
                       return N->Axes[0].At.count(Stmt);
                     });
            });
          });
      continue;
    }
    const Storage &Place = Places[Id] = storageOf(S, Id, Users, Root, Above);
    double Cells = Place.InRegisters ? 0 : 1;
    for (auto [Dim, C] : enumerate(Place.Dims))
      if (C.K != Storage::Copies::One)
        Cells *= std::min(count(User->Leaf->Stmt, Dim),
                          C.Along ? double(C.Along->Step) : HUGE_VAL);
    for (size_t Dim = 0; Dim < A.Extent.size(); ++Dim)
      Cells *= !Dim && Place.Rows ? double(Place.Rows)
               : A.IsStage        ? When.Size
               : A.TileSides.empty()
                   ? std::min(When.Size, ScratchRow)
                   : std::min(When.Size, double(A.TileSides[Dim]));
    Bytes += Cells * std::max(1U, A.Ty->getScalarSizeInBits() / 8);
  }
  return Bytes;
}

/// The share of a line that a row of \p A takes, if it is shorter than one
/// because the odd loop runs along it. Such rows are taken to be adjacent.
double Estimate::density(const StatementInfo &P, const AccessPattern &A) const {
  if (!When.OddLoop || A.Factors.size() < 2)
    return 1;
  ArrayRef<unsigned> Loops = S.Statements[&P - Model.Infos.data()].Loops;
  double Cells = 0;
  for (auto [Factor, Loop] : zip(A.Factors.back(), Loops)) {
    if (Factor && Loop != When.OddLoop)
      return 1;
    Cells += double(std::abs(Factor)) * When.Count;
  }
  return Cells > 0 ? std::min(1.0, Cells * A.CellBytes / LineBytes) : 1;
}

/// The bytes of a row of \p A, if it is as short as a structure.
std::optional<double> Estimate::structureBytes(const AccessPattern &A) const {
  const Array &Of = S.Arrays[A.ArrayId];
  if (Of.Strides.size() < Of.firstStrided() + 2 || A.Listed)
    return std::nullopt;
  std::optional<int64_t> Bytes = Of.Strides.end()[-2].asConstant();
  return Bytes > 0 && Bytes <= MaxStructureBytes ? std::optional(double(*Bytes))
                                                 : std::nullopt;
}

/// Calls \p Use with the lines that each distinct area of \p Group touches,
/// and with how many of them are adjacent.
void Estimate::forAreas(
    ArrayRef<LeafState> Group,
    function_ref<void(const LeafState &, double, double, const Array &, bool)>
        Use) const {
  struct Area {
    const LeafState *V;
    const AccessPattern *First;
    SmallVector<double, 6> Spans;
    SmallVector<int64_t, 3> Low, High;
    bool Writes;
  };
  SmallVector<Area, 8> Areas;
  for (const LeafState &V : Group)
    for (const AccessPattern &T : V.P->Accesses) {
      if (Places[T.ArrayId].InRegisters)
        continue;
      SmallVector<double, 6> Spans;
      for (const auto &Row : T.Factors) {
        double Span = 1;
        double Widest = &Row == &T.Factors.back() ? LineBytes / T.CellBytes : 1;
        for (auto [Factor, Free] : zip(Row, V.Free))
          Span += std::min(double(std::abs(Factor)), Widest) * (Free - 1);
        Spans.push_back(Span);
      }
      if (const Storage &Place = Places[T.ArrayId]; Place.Rows) {
        std::fill_n(Spans.begin(), Place.Dims.size(), 1);
        double &Rows = Spans[Place.Dims.size()];
        Rows = std::min(Rows, double(Place.Rows));
      }
      auto *Same = find_if(Areas, [&](const Area &A) {
        return A.First->ArrayId == T.ArrayId &&
               all_of(zip(A.Spans, Spans),
                      [](auto Pair) {
                        auto [X, Y] = Pair;
                        return X < SameSpan * Y && Y < SameSpan * X;
                      }) &&
               (A.V != &V || A.First->Factors == T.Factors);
      });
      if (Same == Areas.end()) {
        Areas.push_back({&V, &T, Spans, T.Offsets, T.Offsets, T.Writes});
        continue;
      }
      Same->Writes |= T.Writes;
      for (auto [Low, High, At] : zip(Same->Low, Same->High, T.Offsets))
        if (std::abs(At - Low) < NearOffset)
          std::tie(Low, High) =
              std::pair(std::min(Low, At), std::max(High, At));
    }
  for (const Area &A : Areas) {
    double Lines = 1, Run = 1;
    for (auto [Dim, Span] : enumerate(A.Spans)) {
      double Full = Span + double(A.High[Dim] - A.Low[Dim]);
      if (Dim + 1 == A.Spans.size())
        Full = Run = 1 + (Full - 1) * A.First->CellBytes / LineBytes;
      Lines *= Full;
    }
    if (std::optional<double> Bytes = structureBytes(*A.First);
        Bytes && A.Spans.size() > 1) {
      double Each = std::min(Run, *Bytes / LineBytes), Rows = A.Spans.end()[-2];
      double Joined = Run + (Rows - 1) * Each;
      Use(*A.V, Lines / Run / Rows * Joined,
          A.Spans.size() > 2 ? Joined : HUGE_VAL, S.Arrays[A.First->ArrayId],
          A.Writes);
      continue;
    }
    double Share = density(*A.V->P, *A.First);
    if (Share < 1)
      Lines = std::max(1.0, Lines / Run * Share);
    Use(*A.V, Lines, A.Spans.size() > 1 && Share == 1 ? Run : HUGE_VAL,
        S.Arrays[A.First->ArrayId], A.Writes);
  }
}

double Estimate::footprint(ArrayRef<LeafState> Group) const {
  double Bytes = 0;
  forAreas(Group,
           [&](const LeafState &, double Lines, double Run, const Array &,
               bool) { Bytes += Lines * LineBytes * (1 + RunRoom / Run); });
  return Bytes;
}

/// Charges \p Group for bringing its data into \p Level at each execution.
void Estimate::charge(ArrayRef<LeafState> Group, unsigned Level) {
  forAreas(Group, [&](const LeafState &V, double Lines, double Run,
                      const Array &Of, bool Writes) {
    // The next tile finds its stages where the last one left them.
    if (Level && !Of.TileSides.empty())
      return;
    double Inside = 1;
    for (double Free : V.Free)
      Inside *= Free;
    double Scatter = 1 + RunMisses[Level] / Run;
    if (Level && V.RowsAtOnce > MaxStreams && Run > LongRunLines)
      Scatter *= std::min(MaxStreamSlowdown, V.RowsAtOnce / MaxStreams);
    // A line that is written also goes back.
    Misses[V.Slot][Level] +=
        V.Volume / Inside * Lines * Scatter * (1 + (Writes && Level));
  });
}

/// Narrows \p Group to one step of \p N, and settles the cache levels below
/// \p Level into which that fits. Returns the number that are left.
unsigned Estimate::enter(const ScheduleNode &N,
                         SmallVectorImpl<LeafState> &Group, unsigned Level) {
  for (const Axis &A : N.Axes) {
    for (LeafState &V : Group)
      if (N.K == ScheduleNode::RegisterTile &&
          any_of(V.P->Accesses, [&](const AccessPattern &T) {
            return !Places[T.ArrayId].InRegisters && !structureBytes(T) &&
                   (T.Moves & ~T.Adjacent) >>
                           A.At.at(V.Leaf->Stmt).Dim.value() &
                       1;
          }))
        V.RowsAtOnce = std::max(V.RowsAtOnce, double(A.Step));
    SmallVector<LeafState, 4> Whole(Group.begin(), Group.end());
    for (LeafState &V : Group) {
      V.Promoted |= is_contained(N.Promoted, V.Leaf->Stmt);
      std::optional<unsigned> Dim = A.At.at(V.Leaf->Stmt).Dim;
      if (!Dim)
        continue;
      if (N.K == ScheduleNode::RegisterTile)
        V.InTile.push_back(Position::iterator(*Dim, V.Free.size()).Factors);
      else
        for (Direction &Step : V.InTile)
          keepPosition(Step, A.At.at(V.Leaf->Stmt));
      // Of two iterators that stay close, the inner loop is the short one.
      for (const StatementInfo::Coupling &Bound : V.P->Coupled)
        if (unsigned Other = countr_zero(Bound.Dims);
            Bound.Binds && Log2_32(Bound.Dims) == *Dim && A.Step == 1 &&
            V.Free[Other] > NarrowBand * V.Free[*Dim])
          std::swap(V.Free[Other], V.Free[*Dim]);
      V.Free[*Dim] = std::min(V.Free[*Dim], double(A.Step));
    }
    double Bytes = Level ? footprint(Group) : 0;
    while (Level &&
           Bytes <= double(M.Caches[Level - 1]) * UsableShare[Level - 1])
      charge(Whole, --Level);
  }
  return Level;
}

/// The cache levels that \p Group does not fit into. What fits as a whole is
/// likely to be there from before.
unsigned Estimate::settle(ArrayRef<LeafState> Group) const {
  unsigned Level = M.Caches.size();
  double Bytes = footprint(Group);
  while (Level && Bytes <= double(M.Caches[Level - 1]) * UsableShare[Level - 1])
    --Level;
  return Level;
}

} // namespace polyloom
