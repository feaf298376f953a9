// A row outside the domain repeats the nearest one inside, and a lane outside
// computes on zeros. Neither ever leaves its register.

#include "EdgeTiles.h"

#include "polyloom/Emit/Instance.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// So many rows keep the arithmetic busy, and are skipped together.
constexpr int64_t RowGroup = 4;

namespace {
/// The faces of a domain, by the axis of the tile that they cut. The loops
/// around keep to the others.
struct BoxFaces {
  SmallVector<isl::aff, 2> Rows;
  isl::set Columns;
};
} // namespace

/// None unless each row and lane is outside for the whole loop or not at all.
static std::optional<BoxFaces> boxFacesOf(const AstStatement &C) {
  const isl::set &Domain = C.Stmt.Domain;
  if (Domain.n_basic_set() != 1 || Domain.involves_locals())
    return std::nullopt;
  unsigned Depth = C.Stmt.depth(), Across = 0, Down = 0;
  for (auto [A, Move] : zip(C.Block->Axes, C.Directions)) {
    unsigned Dim = A.At.at(C.Origin).Dim.value();
    if (Move != Position::iterator(Dim, Depth).Factors)
      return std::nullopt;
    Down = std::exchange(Across, 1U << Dim);
  }
  BoxFaces Faces{{}, Domain.space().universe_set()};
  for (const Constraint &Face : constraintsOf(disjunctsOf(Domain)[0])) {
    unsigned Dims = iteratorsOf({0, {Face.Value}}, Depth);
    if (!(Dims & (Across | Down)))
      continue;
    if (popcount(Dims) > 1)
      return std::nullopt;
    if (Dims == Across) {
      Faces.Columns = Faces.Columns.intersect(
          Face.IsEquality ? whereZero(Face.Value)
                          : whereNonNegative(Face.Value));
      continue;
    }
    if (Face.IsEquality ||
        std::abs(coefficientOf(Face.Value, isl_dim_in, Log2_32(Down))) != 1)
      return std::nullopt;
    Faces.Rows.push_back(Face.Value);
  }
  return Faces;
}

bool emitEdgeOfBox(Values &V, Memory &Mem, const StatementBody &Body,
                   const Point &First, const BodyPlan::Part &Plan) {
  const AstStatement &C = *First.Of;
  unsigned Lanes = C.Block->Lanes;
  if (!C.Promoted || Lanes == 1 || !Body.TileVectorizable || Body.Branches ||
      C.Stmt.Interior || C.Stmt.setsErrno())
    return false;
  std::optional<BoxFaces> Faces = boxFacesOf(C);
  if (!Faces)
    return false;

  CodeBuilder &B = V.B;
  ArrayRef<Axis> Axes = C.Block->Axes;
  unsigned Last = Axes.size() - 1, RowDim = Axes[0].At.at(C.Origin).Dim.value();
  int64_t Rows = Last ? Axes[0].Step : 1;
  Interval Valid{B.index(0), B.index(Rows - 1)};
  for (const isl::aff &Face : Faces->Rows)
    if (Value *Slack = V.affine(Face, First.At);
        coefficientOf(Face, isl_dim_in, RowDim) > 0)
      Valid.First = B.most(Valid.First, B.times(Slack, -1));
    else
      Valid.Last = B.least(Valid.Last, Slack);
  Value *Any = B.atMost(Valid.First, Valid.Last);

  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  for (int64_t Column = 0; Column < Axes[Last].Step; Column += Lanes) {
    Point Top = First.moved(B, Last, Column);
    Instance Head(V, Mem, C.Stmt, Top, Lanes, &Plan);
    Value *Active = B.CreateFreeze(Head.widened(Head.lanesIn(Faces->Columns)));
    auto RunRow = [&](int64_t Row) {
      Point P = Top;
      if (Last) {
        P.Lanes[0] = Row;
        P.At[RowDim] =
            B.plus(P.At[RowDim],
                   B.least(B.most(B.index(Row), Valid.First), Valid.Last));
      }
      Instance(V, Mem, C.Stmt, P, Lanes, &Plan).runIdly(Active);
    };
    B.branch(B.both(Any, B.any(Active)), [&] {
      for (int64_t Group = 0; Group < Rows; Group += RowGroup)
        B.branch(
            Group ? B.atMost(B.index(Group), Valid.Last) : B.getTrue(), [&] {
              for (int64_t Row : seq(Group, std::min(Group + RowGroup, Rows)))
                RunRow(Row);
            });
    });
  }
  return true;
}

} // namespace polyloom
