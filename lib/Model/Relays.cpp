#include "polyloom/Model/Relays.h"

using namespace llvm;

namespace polyloom {

/// Longer relays would take too many registers. Every vector has two lanes.
constexpr int64_t MaxRelaySteps = 4, MaxRelayLanes = 2;

namespace {
/// The instances that come to a cell by one access after others have written
/// it.
class Meetings {
public:
  /// With \p AtOnce, the write comes first in one and the same step.
  Meetings(const Statement &Writer, const Access &Later, const Front &Shape,
           bool AtOnce);

  bool isEmpty() const { return Distances.is_empty(); }
  /// The nearest, if it holds for all instances and no lane can have another.
  std::optional<Relay> nearest() const;

private:
  const isl::set &Domain;
  const Front &Shape;
  isl::map Pairs;
  /// The steps, and then the lanes.
  isl::set Distances;
};
} // namespace

Meetings::Meetings(const Statement &Writer, const Access &Later,
                   const Front &Shape, bool AtOnce)
    : Domain(Writer.Domain), Shape(Shape),
      Pairs(Writer.relation(Writer.Write)
                .apply_range(Writer.relation(Later).reverse())),
      Distances(Pairs.deltas().project_out_all_params()) {
  isl::space Space = Distances.space();
  for (unsigned Dim = 0; Dim < Writer.depth(); ++Dim)
    if (Dim != Shape.RowDim && Dim != Shape.ColumnDim)
      Distances = Distances.intersect(whereZero(dimensionOn(Space, Dim)));
  isl::aff Lanes = dimensionOn(Space, Shape.RowDim);
  isl::aff Steps =
      dimensionOn(Space, Shape.ColumnDim).add(Lanes.scale(Shape.Skew));
  Distances =
      relationOf(
          Distances.intersect(whereNonNegative(Steps.add_constant(AtOnce - 1)))
              .intersect(whereNegative(Lanes.add_constant(-Shape.Rows)))
              .intersect(whereNegative(Lanes.neg().add_constant(-Shape.Rows))),
          {Steps, Lanes})
          .range();
}

std::optional<Relay> Meetings::nearest() const {
  if (isEmpty())
    return std::nullopt;
  Relay Least{toInt(Distances.dim_min_val(1)), toInt(Distances.dim_min_val(0))};
  isl::set First = Distances.intersect(
      whereZero(dimensionOn(Distances.space(), 0).add_constant(-Least.Steps)));
  if (Least.Lanes < 0 || Least.Lanes > MaxRelayLanes ||
      Least.Steps > MaxRelaySteps || (Least.Lanes && !Least.Steps) ||
      toInt(First.dim_max_val(1)) != Least.Lanes)
    return std::nullopt;
  SmallVector<isl::pw_aff> Moved;
  for (unsigned Dim = 0; Dim < Domain.tuple_dim(); ++Dim)
    Moved.push_back(
        dimensionOn(Domain.space(), Dim)
            .add_constant(Dim == Shape.RowDim ? Least.Lanes
                          : Dim == Shape.ColumnDim
                              ? Least.Steps - Shape.Skew * Least.Lanes
                              : 0));
  return relationOf(Domain, Moved).intersect_range(Domain).is_subset(Pairs)
             ? std::optional(Least)
             : std::nullopt;
}

Relays relaysOf(const Scop &S, ArrayRef<const Statement *> Body,
                const Front &Shape) {
  Relays All;
  for (auto [Index, Writer] : enumerate(Body)) {
    const Access &Cell = Writer->Write;
    const Array &Of = S.Arrays[Cell.ArrayId];
    auto IsLike = [&](const Access &A) {
      return !A.Address && A.Cells == 1 && A.Ty == Cell.Ty;
    };
    if (Writer->Guard || !IsLike(Cell) || Of.Depth == Writer->depth() ||
        count_if(Body, [&](const Statement *Other) {
          return Other->Write.ArrayId == Cell.ArrayId;
        }) > 1)
      continue;
    bool IsSeen = false;
    for (auto [Rank, Reader] : enumerate(Body)) {
      for (auto [Id, N] : enumerate(Reader->Nodes)) {
        if (N.K != Node::Read || Reader->Reads[N.Id].ArrayId != Cell.ArrayId)
          continue;
        if (!IsLike(Reader->Reads[N.Id])) {
          IsSeen = true;
          continue;
        }
        Meetings Flow(*Writer, Reader->Reads[N.Id], Shape, Index < Rank);
        if (std::optional<Relay> From = Flow.nearest())
          All.Reads[{Rank, Id}] = *From;
        else
          IsSeen |= !Flow.isEmpty();
      }
    }
    if (std::optional<Relay> To =
            IsSeen ? std::nullopt
                   : Meetings(*Writer, Cell, Shape, false).nearest())
      All.Writes[Index] = *To;
  }
  return All;
}

} // namespace polyloom
