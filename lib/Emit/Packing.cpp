#include "Packing.h"

#include "Contraction.h"
#include "polyloom/Emit/Instance.h"

using namespace llvm;

namespace polyloom {

static int64_t bytesOf(const Node &N, int64_t Count) {
  return int64_t(alignTo(Count * N.Ty->getScalarSizeInBits() / 8, 64));
}

PackedBytes packedBytes(const Scop &S, const ScheduleNode &Product) {
  const Statement &Stmt = S.Statements[Product.Stmt];
  const ScheduleNode::Product &P = Product.Shape;
  Operands Parts = operandsOf(Stmt, P.Row, P.Column, P.Depth).value();
  PackedBytes Bytes;
  for (unsigned Index : Parts.Rows)
    Bytes.Rows += bytesOf(Stmt.Nodes[Index], P.BlockRows * P.BlockDepth);
  for (unsigned Index : Parts.Columns)
    Bytes.Columns += bytesOf(Stmt.Nodes[Index], P.BlockColumns * P.BlockDepth);
  return Bytes;
}

Packing::Packing(Values &V, Memory &Mem, const Point &Outer, bool SharesColumns)
    : V(V), B(V.B), Mem(Mem), Outer(Outer), Stmt(Outer.Of->Stmt),
      Shape(Outer.Of->Contraction->Shape), Lanes(Outer.Of->Contraction->Lanes),
      Parts(operandsOf(Stmt, Shape.Row, Shape.Column, Shape.Depth).value()),
      Rows{Shape.Row, Parts.Rows, Shape.TileRows, Shape.BlockRows,
           eliminated(Stmt.Domain, Shape.Column, 1)},
      Columns{Shape.Column, Parts.Columns, Shape.TileColumns,
              Shape.BlockColumns, eliminated(Stmt.Domain, Shape.Row, 1)} {
  Rows.ByRows = liesAlongDepth(Rows);
  int64_t Offset = 0;
  for (Side *Each : {&Rows, &Columns}) {
    bool Shared = SharesColumns && Each == &Columns;
    if (Shared)
      Offset = 0;
    for (unsigned Index : Each->Nodes) {
      Each->Buffers.push_back(
          B.CreatePtrAdd(Mem.packBuffer(Shared), B.index(Offset)));
      Offset += bytesOf(Stmt.Nodes[Index], Each->Block * Shape.BlockDepth);
    }
  }
}

SmallVector<int64_t, 4> Packing::along(unsigned Dim) const {
  return Position::iterator(Dim, Stmt.depth()).Factors;
}

SmallVector<isl::aff, 8> facesOf(const isl::set &Set) {
  SmallVector<isl::aff, 8> Faces;
  isl::basic_set Hull =
      isl::manage(isl_set_simple_hull(withoutDivisions(Set).release()));
  for (const Constraint &C : constraintsOf(Hull)) {
    Faces.push_back(C.Value);
    if (C.IsEquality)
      Faces.push_back(C.Value.neg());
  }
  return Faces;
}

/// The values of \p Dim within \p Limits that put \p P into \p Set.
Interval Packing::bounds(const isl::set &Set, unsigned Dim, const Point &P,
                         Interval Limits) {
  Iterators At = P.At;
  At[Dim] = B.index(0);
  Value *Possible = B.getTrue();
  for (const isl::aff &Face : facesOf(Set)) {
    int64_t Factor = coefficientOf(Face, isl_dim_in, Dim);
    Value *Rest = V.affine(Face, At);
    if (Factor == 0) {
      Possible = B.both(Possible, B.atMost(B.index(0), Rest));
      continue;
    }
    Value *Bound = B.floorDiv(Rest, std::abs(Factor));
    if (Factor > 0)
      Bound = B.times(Bound, -1);
    Value *&End = Factor > 0 ? Limits.First : Limits.Last;
    End = !End ? Bound : Factor > 0 ? B.most(End, Bound) : B.least(End, Bound);
  }
  if (!Limits.First || !Limits.Last)
    bug("a loop of a contraction has no bound");
  return {Limits.First,
          B.pick(Possible, Limits.Last, B.plus(Limits.First, -1))};
}

void Packing::blocks(Interval All, int64_t Size,
                     function_ref<void(Interval)> Each) {
  B.coldLoop(All.First, All.Last, Size, [&](Value *First) {
    Each({First, B.least(B.plus(First, Size - 1), All.Last)});
  });
}

/// Where the strip that begins at \p Strip has its values for one depth.
Value *Packing::packed(const Side &Of, unsigned Operand, Value *Strip,
                       Value *Step) {
  Value *Length = Of.ByRows ? B.index(Shape.BlockDepth) : B.length(Depths);
  Type *Ty = Stmt.Nodes[Of.Nodes[Operand]].Ty;
  Value *Start = B.CreateGEP(Ty, Of.Buffers[Operand],
                             B.times(B.minus(Strip, Of.Current.First), Length));
  return B.CreateGEP(
      Ty, Start, B.times(B.minus(Step, Depths.First), Of.ByRows ? 1 : Of.Tile));
}

/// The values of the nodes of \p Of, in \p Width lanes along \p Dim.
SmallVector<Value *, 2> Packing::operands(const Side &Of, const Point &First,
                                          unsigned Dim, unsigned Width) {
  // They are computed whatever the guard says.
  Statement Unguarded = Stmt;
  Unguarded.Guard.reset();
  std::optional<StatementBody> Body;
  std::optional<BodyPlan> Plan;
  if (StatementBody::Numbering Numbers; Width > 1)
    Plan = Mem.plan({{&Body.emplace(V.S, Unguarded, Numbers), along(Dim)}},
                    nullptr, Width);
  Instance Lane(V, Mem, Stmt, First, Width, Plan ? &Plan->Parts[0] : nullptr);
  SmallVector<Value *, 2> Results;
  for (unsigned Index : Of.Nodes)
    Results.push_back(Lane.widened(Lane.evaluate(Index)));
  return Results;
}

/// Reads only what the source reads, and pads the rest with zeros.
void Packing::packStrip(const Side &Of, Value *Strip, Value *Step) {
  Interval Valid =
      bounds(Of.Pairs, Of.Dim, Outer.with({{Shape.Depth, Step}}), Of.Current);
  auto Put = [&](Value *Offset, unsigned Width) {
    Point First =
        Outer.with({{Shape.Depth, Step}, {Of.Dim, B.plus(Strip, Offset)}});
    for (auto [Operand, Result] :
         enumerate(operands(Of, First, Of.Dim, Width))) {
      Type *Ty = Result->getType()->getScalarType();
      B.CreateAlignedStore(
          Result, B.CreateGEP(Ty, packed(Of, Operand, Strip, Step), Offset),
          Align(Ty->getScalarSizeInBits() / 8));
    }
  };
  unsigned Width = &Of == &Columns && packsInVectors(Of, Of.Dim) ? Lanes : 1;
  Value *Full = B.both(B.atMost(Valid.First, Strip),
                       B.atMost(B.plus(Strip, Of.Tile - 1), Valid.Last));
  B.branch(
      Full,
      [&] {
        for (int64_t Offset = 0; Offset < Of.Tile; Offset += Width)
          Put(B.index(Offset), Width);
      },
      [&] {
        for (auto [Operand, Index] : enumerate(Of.Nodes))
          B.CreateAlignedStore(Constant::getNullValue(FixedVectorType::get(
                                   Stmt.Nodes[Index].Ty, Of.Tile)),
                               packed(Of, Operand, Strip, Step), Align(1));
        Value *First = B.most(B.minus(Valid.First, Strip), B.index(0));
        B.coldLoop(First,
                   B.least(B.minus(Valid.Last, Strip), B.index(Of.Tile - 1)), 1,
                   [&](Value *Offset) { Put(Offset, 1); });
      });
}

bool Packing::packsInVectors(const Side &Of, unsigned Dim) const {
  return all_of(Stmt.Nodes, hasVectorForm) &&
         all_of(Stmt.Reads, [&](const Access &A) {
           return !A.Address &&
                  (!(iteratorsOf(A, Stmt.depth()) >> Of.Dim & 1) ||
                   Mem.stride(A, *Outer.Of, along(Dim)));
         });
}

bool Packing::liesAlongDepth(const Side &Of) const {
  return any_of(Stmt.Reads, [&](const Access &A) {
    return iteratorsOf(A, Stmt.depth()) >> Of.Dim & 1 &&
           std::abs(Mem.stride(A, *Outer.Of, along(Shape.Depth)).value_or(0)) ==
               1;
  });
}

/// Packs all current depths of the row \p Offset of a strip.
void Packing::packRow(Value *Strip, Value *Offset) {
  Value *Row = B.plus(Strip, Offset);
  Interval Valid =
      bounds(Rows.Pairs, Shape.Depth, Outer.with({{Shape.Row, Row}}), Depths);
  Valid.Last = B.pick(B.atMost(Row, Rows.Current.Last), Valid.Last,
                      B.plus(Valid.First, -1));
  auto Place = [&](unsigned Operand, Value *Step) {
    return B.CreateGEP(Stmt.Nodes[Rows.Nodes[Operand]].Ty,
                       packed(Rows, Operand, Strip, Step),
                       B.times(Offset, Shape.BlockDepth));
  };
  auto Put = [&](Value *Step, unsigned Width) {
    Point First = Outer.with({{Shape.Depth, Step}, {Shape.Row, Row}});
    for (auto [Operand, Result] :
         enumerate(operands(Rows, First, Shape.Depth, Width)))
      B.CreateAlignedStore(Result, Place(Operand, Step), Align(1));
  };
  Value *Count = B.most(B.length(Valid), B.index(0));
  B.branch(B.CreateICmpNE(Count, B.length(Depths)), [&] {
    B.coldLoop(Depths.First, Depths.Last, 1, [&](Value *Step) {
      for (auto [Operand, Index] : enumerate(Rows.Nodes))
        B.CreateStore(Constant::getNullValue(Stmt.Nodes[Index].Ty),
                      Place(Operand, Step));
    });
  });
  Value *Rest = Valid.First;
  if (packsInVectors(Rows, Shape.Depth)) {
    Rest = B.plus(Valid.First, B.CreateAnd(Count, -int64_t(Lanes)));
    B.coldLoop(Valid.First, B.plus(Rest, -1), Lanes,
               [&](Value *Step) { Put(Step, Lanes); });
  }
  B.coldLoop(Rest, Valid.Last, 1, [&](Value *Step) { Put(Step, 1); });
}

/// Packs the strips that begin in \p Part of the current block, for the depths
/// \p Steps. Rows take all depths at once.
void Packing::pack(const Side &Of, Interval Part, Interval Steps) {
  if (Of.ByRows)
    return B.coldLoop(Part.First, Part.Last, Of.Tile, [&](Value *Strip) {
      B.coldLoop(B.index(0), B.index(Of.Tile - 1), 1,
                 [&](Value *Offset) { packRow(Strip, Offset); });
    });
  // A few depths at a time read adjacent memory whichever way the operand lies.
  blocks(Steps, liesAlongDepth(Of) ? Shape.BlockDepth : 8, [&](Interval Some) {
    B.coldLoop(Part.First, Part.Last, Of.Tile, [&](Value *Strip) {
      B.coldLoop(Some.First, Some.Last, 1,
                 [&](Value *Step) { packStrip(Of, Strip, Step); });
    });
  });
}

/// Whether the loops around the contraction change nothing in a block of \p Of.
bool Packing::isInvariant(const Side &Of) const {
  unsigned Own = 1U << Of.Dim | 1U << Shape.Depth;
  std::vector<unsigned> Moves = Stmt.iteratorsOfNodes();
  std::vector<bool> Stays;
  for (auto [N, Dims] : zip(Stmt.Nodes, Moves))
    Stays.push_back(
        !(Dims & ~Own) &&
        (N.K != Node::Read || !V.S.Arrays[Stmt.Reads[N.Id].ArrayId].Written) &&
        all_of(N.Operands, [&](unsigned Index) { return Stays[Index]; }));
  return all_of(Of.Nodes, [&](unsigned Index) { return Stays[Index]; }) &&
         all_of(facesOf(Of.Pairs), [&](const isl::aff &Face) {
           unsigned Dims = iteratorsOf({0, {Face}}, Stmt.depth());
           return !(Dims & Own) || has_single_bit(Dims);
         });
}

void Packing::packOnce(const Side &Of) {
  Value *Held = Stmt.depth() > 3 && isInvariant(Of)
                    ? Mem.packedBlock(&Of == &Columns)
                    : nullptr;
  Value *IsNew = B.getInt1(!Held);
  Value *Ends[] = {Of.Current.First, Of.Current.Last, Depths.First,
                   Depths.Last};
  for (unsigned Index = 0; Held && Index < std::size(Ends); ++Index) {
    Value *Slot = B.CreateConstGEP1_64(B.getInt64Ty(), Held, Index);
    IsNew = B.either(
        IsNew, B.CreateICmpNE(B.CreateLoad(B.getInt64Ty(), Slot), Ends[Index]));
    B.CreateStore(Ends[Index], Slot);
  }
  B.branch(IsNew, [&] { pack(Of, Of.Current, Depths); });
}

} // namespace polyloom
