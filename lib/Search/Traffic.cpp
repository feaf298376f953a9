// What a schedule keeps in memory, and what it moves through each cache.

#include "Estimate.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

constexpr double LineBytes = 64, MaxStreams = 8;
/// What a line costs that misses each level, on top of the levels before.
constexpr double MissCycles[] = {1, 1.2, 9};
/// How much of each level holds useful data.
constexpr double UsableShare[] = {0.75, 0.7, 0.5};

/// Finds the temporaries that stay in registers; returns the cost of the rest.
double Estimate::placeTemporaries(const ScheduleNode &Root,
                                  ArrayRef<const ScheduleNode *> Above,
                                  ArrayRef<Visitor> All) {
  InRegisters.assign(S.Arrays.size(), false);
  double Bytes = 0;
  for (unsigned Id = 0; Id < S.Arrays.size(); ++Id) {
    const Array &A = S.Arrays[Id];
    if (A.K != Array::Temporary)
      continue;
    const Visitor *User = nullptr;
    bool Whole = true;
    for (auto [Index, Stmt] : enumerate(S.Statements))
      if (touches(Stmt, Id)) {
        const auto *Found = find_if(
            All, [&, Index = Index](auto &V) { return V.Leaf->Stmt == Index; });
        Whole &= Found != All.end();
        User = Found != All.end() ? Found : User;
      }
    if (!User)
      continue;
    if (!Whole) {
      // It stays in a register if the loops above fix all of its copies.
      InRegisters[Id] =
          A.Extent.empty() && all_of(seq(A.Depth), [&](unsigned D) {
            return any_of(Above, [&](const ScheduleNode *N) {
              return N->Axes[0].Step == 1 &&
                     N->Axes[0].At.at(User->Leaf->Stmt).Dim == D &&
                     all_of(enumerate(S.Statements), [&](const auto &E) {
                       return !touches(E.value(), Id) ||
                              N->Axes[0].At.count(E.index());
                     });
            });
          });
      continue;
    }
    Storage Place = storageOf(S, Id, Root, Above);
    InRegisters[Id] = Place.InRegisters;
    double Cells = Place.InRegisters ? 0 : 1;
    for (auto [Dim, C] : enumerate(Place.Dims))
      if (C.K != Storage::Copies::One)
        Cells *= std::min(count(User->Leaf->Stmt, Dim),
                          C.Along ? double(C.Along->Step) : HUGE_VAL);
    for (size_t Dim = 0; Dim < A.Extent.size(); ++Dim)
      Cells *= std::min(When.Size, 256.0);
    Bytes += Cells * std::max(1U, A.Ty->getScalarSizeInBits() / 8);
  }
  if (Bytes > double(Model.Rules.MaxScratch) / 2 || (Bytes > 0 && !M.HasHeap))
    return HUGE_VAL;
  return Bytes > 0 ? 200 + Bytes * 0.3 : 0;
}

/// Calls \p Use with the lines that each distinct stream of \p Group touches,
/// and with how many of them are adjacent.
void Estimate::forAreas(
    ArrayRef<Visitor> Group,
    function_ref<void(const Visitor &, double, double, bool)> Use) const {
  struct Area {
    const Visitor *V;
    const AccessPattern *First;
    SmallVector<double, 6> Spans;
    SmallVector<int64_t, 3> Low, High;
    bool Writes;
  };
  SmallVector<Area, 8> Areas;
  for (const Visitor &V : Group)
    for (const AccessPattern &T : V.P->Accesses) {
      if (InRegisters[T.ArrayId])
        continue;
      SmallVector<double, 6> Spans;
      for (const auto &Row : T.Factors) {
        double Span = 1;
        double Widest = &Row == &T.Factors.back() ? LineBytes / T.CellBytes : 1;
        for (auto [Factor, Free] : zip(Row, V.Free))
          Span += std::min(double(std::abs(Factor)), Widest) * (Free - 1);
        Spans.push_back(Span);
      }
      auto *Same = find_if(Areas, [&](const Area &A) {
        return A.First->ArrayId == T.ArrayId &&
               all_of(zip(A.Spans, Spans),
                      [](auto Pair) {
                        auto [X, Y] = Pair;
                        return X < 1.3 * Y && Y < 1.3 * X;
                      }) &&
               (A.V != &V || A.First->Factors == T.Factors);
      });
      if (Same == Areas.end()) {
        Areas.push_back({&V, &T, Spans, T.Offsets, T.Offsets, T.Writes});
        continue;
      }
      Same->Writes |= T.Writes;
      for (auto [Low, High, At] : zip(Same->Low, Same->High, T.Offsets))
        if (std::abs(At - Low) < 16)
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
    Use(*A.V, Lines, A.Spans.size() > 1 ? Run : HUGE_VAL, A.Writes);
  }
}

double Estimate::footprint(ArrayRef<Visitor> Group) const {
  double Bytes = 0;
  // Lines that lie far apart fill the sets of a cache unevenly.
  forAreas(Group, [&](const Visitor &, double Lines, double Run, bool) {
    Bytes += Lines * LineBytes * (1 + 2 / Run);
  });
  return Bytes;
}

/// Charges \p Group for bringing its data into \p Level at each execution.
void Estimate::charge(ArrayRef<Visitor> Group, unsigned Level) {
  forAreas(Group, [&](const Visitor &V, double Lines, double Run, bool Writes) {
    double Inside = 1;
    for (double Free : V.Free)
      Inside *= Free;
    // The prefetcher needs a few lines to get going.
    double Scatter = 1 + (Level ? 4 : 0.5) / Run;
    if (Level && V.Abreast > MaxStreams && Run * LineBytes > 512)
      Scatter *= std::min(3.0, V.Abreast / MaxStreams);
    Memory[V.Slot] += V.Volume / Inside * Lines * Scatter * MissCycles[Level] *
                      (Writes && Level ? 2 : 1);
  });
}

/// Narrows \p Group to one step of \p N, and settles the cache levels below
/// \p Level into which that fits. Returns the number that are left.
unsigned Estimate::enter(const ScheduleNode &N, SmallVectorImpl<Visitor> &Group,
                         unsigned Level) {
  for (const Axis &A : N.Axes) {
    for (Visitor &V : Group)
      if (N.K == ScheduleNode::RegisterTile &&
          any_of(V.P->Accesses, [&](const AccessPattern &T) {
            return !InRegisters[T.ArrayId] &&
                   (T.Moves & ~T.Adjacent) >>
                           A.At.at(V.Leaf->Stmt).Dim.value() &
                       1;
          }))
        V.Abreast = std::max(V.Abreast, double(A.Step));
    SmallVector<Visitor, 4> Whole(Group.begin(), Group.end());
    for (Visitor &V : Group) {
      V.Promoted |= is_contained(N.Promoted, V.Leaf->Stmt);
      std::optional<unsigned> Dim = A.At.at(V.Leaf->Stmt).Dim;
      if (!Dim)
        continue;
      for (auto &[Tiled, Others] : V.Dragged)
        if (N.K == ScheduleNode::Loop && A.At.at(V.Leaf->Stmt).Factors[Tiled])
          Others |= 1U << *Dim;
      if (N.K == ScheduleNode::RegisterTile)
        V.Dragged.push_back({*Dim, 0});
      // Of two iterators that stay close, the inner loop is the short one.
      for (const StatementInfo::Coupling &Bound : V.P->Coupled)
        if (unsigned Other = countr_zero(Bound.Dims);
            Bound.Binds && Log2_32(Bound.Dims) == *Dim && A.Step == 1 &&
            V.Free[Other] > 4 * V.Free[*Dim])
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
unsigned Estimate::settle(ArrayRef<Visitor> Group) const {
  unsigned Level = M.Caches.size();
  double Bytes = footprint(Group);
  while (Level && Bytes <= double(M.Caches[Level - 1]) * UsableShare[Level - 1])
    --Level;
  return Level;
}

} // namespace polyloom
