#include "Contraction.h"

#include "Instance.h"
#include "OpenMP/Team.h"
#include "polyloom/Model/Operands.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

namespace {

/// One operand side: the rows or the columns.
struct Side {
  unsigned Dim;
  ArrayRef<unsigned> Nodes;
  int64_t Tile, Block;
  /// The pairs of this iterator and the depth that the statement has.
  isl::set Pairs;
  /// One buffer for each node.
  SmallVector<Value *, 2> Buffers;
  Interval Current;
  /// Whether a strip holds each row in one piece, not each depth.
  bool ByRows = false;
};

class Emitter {
public:
  Emitter(Values &V, Memory &Mem, const Point &Outer, bool SharesColumns);
  void run(Team *Crew, const Sharing *How);

private:
  Point at(std::initializer_list<std::pair<unsigned, Value *>> Changes) const;
  SmallVector<int64_t, 4> along(unsigned Dim) const;
  Interval bounds(const isl::set &Set, unsigned Dim, const Point &P,
                  Interval Limits);
  Interval whole(unsigned Dim);
  void blocks(Interval All, int64_t Size, function_ref<void(Interval)> Each);
  Value *packed(const Side &Of, unsigned Operand, Value *Strip, Value *Step);
  void packStrip(const Side &Of, Value *Strip, Value *Step);
  void packRow(Value *Strip, Value *Offset);
  bool liesAlongDepth(const Side &Of) const;
  bool packsInVectors(const Side &Of, unsigned Dim) const;
  void pack(const Side &Of, Interval Part);
  void forCells(const isl::set &Set, const Point &P, Interval R, Interval C,
                function_ref<void(const Point &)> Each);
  void storeChanged(Value *New, Value *Cells);
  void kernel(Interval R, Interval C, Interval Steps, ArrayRef<Value *> Cells);
  void update(Interval R, Interval C, Interval Steps, Value *Inside);
  void tile(Interval R, Interval C);
  void tiles(Interval R, Interval C);

  Values &V;
  Flow &B;
  Memory &Mem;
  const Point &Outer;
  const Statement &Stmt;
  const ScheduleNode::Product &Shape;
  unsigned Lanes;
  Operands Parts;
  Side Rows, Columns;
  Interval Depths = {};
  Value *Spill = nullptr;
};

} // namespace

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

Emitter::Emitter(Values &V, Memory &Mem, const Point &Outer, bool SharesColumns)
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

Point Emitter::at(
    std::initializer_list<std::pair<unsigned, Value *>> Changes) const {
  Point P = Outer;
  for (auto [Dim, Iterator] : Changes)
    P.At[Dim] = Iterator;
  return P;
}

SmallVector<int64_t, 4> Emitter::along(unsigned Dim) const {
  return Position::iterator(Dim, Stmt.depth()).Factors;
}

/// The inequalities of a convex set.
static SmallVector<isl::aff, 8> facesOf(const isl::set &Set) {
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
Interval Emitter::bounds(const isl::set &Set, unsigned Dim, const Point &P,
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
    throw isl::exception("unbounded loop");
  return {Limits.First,
          B.pick(Possible, Limits.Last, B.plus(Limits.First, -1))};
}

Interval Emitter::whole(unsigned Dim) {
  isl::set Line = Stmt.Domain;
  for (unsigned Other : {Shape.Row, Shape.Column, Shape.Depth})
    if (Other != Dim)
      Line = eliminated(Line, Other, 1);
  return bounds(Line, Dim, Outer, {});
}

void Emitter::blocks(Interval All, int64_t Size,
                     function_ref<void(Interval)> Each) {
  B.coldLoop(All.First, All.Last, Size, [&](Value *First) {
    Each({First, B.least(B.plus(First, Size - 1), All.Last)});
  });
}

/// Where the strip that begins at \p Strip has its values for one depth.
Value *Emitter::packed(const Side &Of, unsigned Operand, Value *Strip,
                       Value *Step) {
  Value *Length = Of.ByRows ? B.index(Shape.BlockDepth)
                            : B.plus(B.minus(Depths.Last, Depths.First), 1);
  Type *Ty = Stmt.Nodes[Of.Nodes[Operand]].Ty;
  Value *Start = B.CreateGEP(Ty, Of.Buffers[Operand],
                             B.times(B.minus(Strip, Of.Current.First), Length));
  return B.CreateGEP(
      Ty, Start, B.times(B.minus(Step, Depths.First), Of.ByRows ? 1 : Of.Tile));
}

/// Reads only what the source reads, and pads the rest with zeros.
void Emitter::packStrip(const Side &Of, Value *Strip, Value *Step) {
  Interval Valid =
      bounds(Of.Pairs, Of.Dim, at({{Shape.Depth, Step}}), Of.Current);
  auto Put = [&](Value *Offset, unsigned Width) {
    SmallVector<int64_t, 4> Direction = along(Of.Dim);
    Instance Lane(V, Mem, Stmt,
                  at({{Shape.Depth, Step}, {Of.Dim, B.plus(Strip, Offset)}}),
                  Width, Direction);
    SmallVector<Value *, 2> Results;
    for (unsigned Index : Of.Nodes)
      Results.push_back(Lane.widened(Lane.evaluate(Index)));
    for (auto [Operand, Result] : enumerate(Results)) {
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

bool Emitter::packsInVectors(const Side &Of, unsigned Dim) const {
  return all_of(Stmt.Nodes, hasVectorForm) &&
         all_of(Stmt.Reads, [&](const Access &A) {
           return !A.Address &&
                  (!(iteratorsOf(A, Stmt.depth()) >> Of.Dim & 1) ||
                   Mem.stride(A, *Outer.Of, along(Dim)));
         });
}

bool Emitter::liesAlongDepth(const Side &Of) const {
  return any_of(Stmt.Reads, [&](const Access &A) {
    return iteratorsOf(A, Stmt.depth()) >> Of.Dim & 1 &&
           std::abs(Mem.stride(A, *Outer.Of, along(Shape.Depth)).value_or(0)) ==
               1;
  });
}

/// Packs all current depths of the row \p Offset of a strip.
void Emitter::packRow(Value *Strip, Value *Offset) {
  Value *Row = B.plus(Strip, Offset);
  Interval Valid =
      bounds(Rows.Pairs, Shape.Depth, at({{Shape.Row, Row}}), Depths);
  Valid.Last = B.pick(B.atMost(Row, Rows.Current.Last), Valid.Last,
                      B.plus(Valid.First, -1));
  auto Place = [&](unsigned Operand, Value *Step) {
    return B.CreateGEP(Stmt.Nodes[Rows.Nodes[Operand]].Ty,
                       packed(Rows, Operand, Strip, Step),
                       B.times(Offset, Shape.BlockDepth));
  };
  auto Put = [&](Value *Step, unsigned Width) {
    SmallVector<int64_t, 4> Direction = along(Shape.Depth);
    Instance Lane(V, Mem, Stmt, at({{Shape.Depth, Step}, {Shape.Row, Row}}),
                  Width, Direction);
    for (auto [Operand, Index] : enumerate(Rows.Nodes))
      B.CreateAlignedStore(Lane.widened(Lane.evaluate(Index)),
                           Place(Operand, Step), Align(1));
  };
  Value *Length = B.plus(B.minus(Depths.Last, Depths.First), 1);
  Value *Count =
      B.most(B.plus(B.minus(Valid.Last, Valid.First), 1), B.index(0));
  B.branch(B.CreateICmpNE(Count, Length), [&] {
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

/// Packs the strips that begin in \p Part of the current block.
void Emitter::pack(const Side &Of, Interval Part) {
  if (Of.ByRows)
    return B.coldLoop(Part.First, Part.Last, Of.Tile, [&](Value *Strip) {
      B.coldLoop(B.index(0), B.index(Of.Tile - 1), 1,
                 [&](Value *Offset) { packRow(Strip, Offset); });
    });
  // A few depths at a time read adjacent memory whichever way the operand lies.
  blocks(Depths, liesAlongDepth(Of) ? Shape.BlockDepth : 8, [&](Interval Some) {
    B.coldLoop(Part.First, Part.Last, Of.Tile, [&](Value *Strip) {
      B.coldLoop(Some.First, Some.Last, 1,
                 [&](Value *Step) { packStrip(Of, Strip, Step); });
    });
  });
}

void Emitter::forCells(const isl::set &Set, const Point &P, Interval R,
                       Interval C, function_ref<void(const Point &)> Each) {
  B.coldLoop(R.First, R.Last, 1, [&](Value *Row) {
    Point Cell = P;
    Cell.At[Shape.Row] = Row;
    Interval Valid = bounds(Set, Shape.Column, Cell, C);
    B.coldLoop(Valid.First, Valid.Last, 1, [&](Value *Column) {
      Cell.At[Shape.Column] = Column;
      Each(Cell);
    });
  });
}

/// Which lanes of \p X and \p Y differ in their bits.
static Value *differ(Flow &B, Value *X, Value *Y) {
  Type *Bits = X->getType()->getWithNewType(
      B.getIntNTy(X->getType()->getScalarSizeInBits()));
  return B.CreateFreeze(
      B.CreateICmpNE(B.CreateBitCast(X, Bits), B.CreateBitCast(Y, Bits)));
}

/// A cell whose guard has never held must not be written.
void Emitter::storeChanged(Value *New, Value *Cells) {
  Align Alignment = Mem.alignment(Stmt.Write);
  Value *Changed =
      differ(B, New, B.CreateAlignedLoad(New->getType(), Cells, Alignment));
  B.branch(B.any(Changed),
           [&] { B.CreateMaskedStore(New, Cells, Alignment, Changed); });
}

/// \p Cells has the address of each row of the tile.
void Emitter::kernel(Interval R, Interval C, Interval Steps,
                     ArrayRef<Value *> Cells) {
  Type *Ty = Stmt.Write.Ty, *Wide = FixedVectorType::get(Ty, Lanes);
  int64_t Vectors = Shape.TileColumns / Lanes;
  SmallVector<Value *> Registers;
  auto Transfer = [&](bool In) {
    for (auto [Index, Register] : enumerate(Registers)) {
      Value *Cell =
          B.CreateConstGEP1_64(Wide, Cells[Index / Vectors], Index % Vectors);
      Align Alignment = Mem.alignment(Stmt.Write);
      if (In)
        B.CreateStore(B.CreateAlignedLoad(Wide, Cell, Alignment), Register);
      else if (!Stmt.Guard)
        B.CreateAlignedStore(B.CreateLoad(Wide, Register), Cell, Alignment);
      else
        storeChanged(B.CreateLoad(Wide, Register), Cell);
    }
  };
  for (int64_t Index = 0; Index < Shape.TileRows * Vectors; ++Index)
    Registers.push_back(B.slot(Wide));
  auto Read = [&](const Side &Of, Value *Strip, Value *Step, int64_t Offset,
                  unsigned Width) {
    SmallVector<Value *, 2> Loaded;
    for (auto [Operand, Index] : enumerate(Of.Nodes)) {
      Type *Element = Stmt.Nodes[Index].Ty;
      Loaded.push_back(B.CreateAlignedLoad(
          Width > 1 ? FixedVectorType::get(Element, Width) : Element,
          B.CreateConstGEP1_64(Element, packed(Of, Operand, Strip, Step),
                               Offset * (Of.ByRows ? Shape.BlockDepth : 1)),
          Align(Element->getScalarSizeInBits() / 8 * Width)));
    }
    return Loaded;
  };

  Transfer(true);
  auto Continues = [&](Value *Step) { return B.atMost(Step, Steps.Last); };
  auto Each = [&](Value *Step) {
    SmallVector<SmallVector<Value *, 2>> Across;
    for (int64_t Vector = 0; Vector < Vectors; ++Vector)
      Across.push_back(Read(Columns, C.First, Step, Vector * Lanes, Lanes));
    for (int64_t Row = 0; Row < Shape.TileRows; ++Row) {
      SmallVector<Value *, 2> Down = Read(Rows, R.First, Step, Row, 1);
      for (int64_t Vector = 0; Vector < Vectors; ++Vector) {
        Value *Register = Registers[Row * Vectors + Vector];
        Instance Cell(V, Mem, Stmt, Outer, Lanes);
        for (auto [Index, Given] : zip(Parts.Rows, Down))
          Cell.assume(Index, Given);
        for (auto [Index, Given] : zip(Parts.Columns, Across[Vector]))
          Cell.assume(Index, Given);
        for (unsigned Index : Parts.Old)
          Cell.assume(Index, B.CreateLoad(Wide, Register));
        Value *New = Cell.evaluate(Stmt.Value);
        if (Stmt.Guard)
          New = B.CreateSelect(Cell.evaluate(*Stmt.Guard), New,
                               B.CreateLoad(Wide, Register));
        B.CreateStore(New, Register);
      }
    }
  };
  B.loop(Steps.First, Continues, B.index(1), Each,
         {B.property("llvm.loop.unroll.count",
                     ConstantAsMetadata::get(B.getInt32(2))),
          B.property("llvm.loop.isvectorized",
                     ConstantAsMetadata::get(B.getInt32(1)))});
  Transfer(false);
}

/// Runs the depths \p Steps, which all cells of the tile have that have any.
void Emitter::update(Interval R, Interval C, Interval Steps, Value *Inside) {
  Type *Ty = Stmt.Write.Ty;
  Value *Direct =
      B.getInt1(Mem.stride(Stmt.Write, *Outer.Of, along(Shape.Column)) == 1);
  if (Direct == B.getTrue())
    Direct = B.both(
        Inside,
        B.both(B.atMost(B.plus(R.First, Shape.TileRows - 1), R.Last),
               B.atMost(B.plus(C.First, Shape.TileColumns - 1), C.Last)));
  auto Exchange = [&](bool In) {
    forCells(Stmt.Domain, at({{Shape.Depth, Steps.First}}), R, C,
             [&](const Point &P) {
               Value *Index = B.plus(B.times(B.minus(P.At[Shape.Row], R.First),
                                             Shape.TileColumns),
                                     B.minus(P.At[Shape.Column], C.First));
               Instance Cell(V, Mem, Stmt, P);
               Value *Slot = B.CreateGEP(Ty, Spill, Index);
               if (In) {
                 B.CreateStore(Cell.load(Stmt.Write), Slot);
                 return;
               }
               Value *New = B.CreateLoad(Ty, Slot);
               B.branch(Stmt.Guard ? differ(B, New, Cell.load(Stmt.Write))
                                   : B.getTrue(),
                        [&] { Cell.store(Stmt.Write, New); });
             });
  };
  auto InPlace = [&] {
    SmallVector<Value *> Cells;
    for (int64_t Row = 0; Row < Shape.TileRows; ++Row) {
      auto Address = [&](Value *At) {
        return Mem.address(Stmt.Write,
                           at({{Shape.Row, At}, {Shape.Column, C.First}}));
      };
      Cells.push_back(Address(B.plus(R.First, Row)));
      // The kernel cannot start before its cells arrive, so fetch the next
      // ones.
      Value *Next = Address(
          B.least(B.plus(R.First, Row + Shape.TileRows), Rows.Current.Last));
      for (int64_t Column : {int64_t(0), Shape.TileColumns - 1})
        B.prefetch(B.CreateConstGEP1_64(Ty, Next, Column));
    }
    return Cells;
  };
  auto Spilled = [&] {
    Exchange(true);
    SmallVector<Value *> Cells;
    for (int64_t Row = 0; Row < Shape.TileRows; ++Row)
      Cells.push_back(B.CreateConstGEP1_64(Ty, Spill, Row * Shape.TileColumns));
    return Cells;
  };
  kernel(R, C, Steps, B.choose(Direct, InPlace, Spilled));
  B.branch(B.CreateNot(Direct), [&] { Exchange(false); });
}

void Emitter::tile(Interval R, Interval C) {
  // The depths that all cells have, and those that any has.
  Interval All = Depths, Any = Depths;
  Value *Inside = B.getTrue(), *Touched = B.getTrue();
  bool Slanted = false;
  for (const isl::aff &Face : facesOf(Stmt.Domain)) {
    auto Factor = [&](unsigned Dim) {
      return coefficientOf(Face, isl_dim_in, Dim);
    };
    if (!Factor(Shape.Row) + !Factor(Shape.Column) + !Factor(Shape.Depth) > 1)
      continue;
    auto AtCorner = [&](int64_t Sign) {
      return V.affine(
          Face,
          at({{Shape.Row, Sign * Factor(Shape.Row) > 0 ? R.Last : R.First},
              {Shape.Column,
               Sign * Factor(Shape.Column) > 0 ? C.Last : C.First},
              {Shape.Depth, B.index(0)}})
              .At);
    };
    Value *Worst = AtCorner(-1), *Best = AtCorner(1);
    int64_t Slope = Factor(Shape.Depth);
    Slanted |= Slope != 0;
    if (Slope == 0) {
      Inside = B.both(Inside, B.atMost(B.index(0), Worst));
      Touched = B.both(Touched, B.atMost(B.index(0), Best));
    }
    for (auto [Range, Rest] : {std::pair(&All, Worst), std::pair(&Any, Best)})
      if (Slope > 0)
        Range->First =
            B.most(Range->First, B.times(B.floorDiv(Rest, Slope), -1));
      else if (Slope < 0)
        Range->Last = B.least(Range->Last, B.floorDiv(Rest, -Slope));
  }
  B.branch(B.both(Touched, B.atMost(Any.First, Any.Last)), [&] {
    if (!Slanted)
      return update(R, C, All, Inside);
    Value *Shared = B.atMost(All.First, All.Last);
    Value *Head = B.pick(Shared, B.plus(All.First, -1), Any.Last);
    Value *Tail = B.plus(B.pick(Shared, All.Last, Any.Last), 1);
    B.coldLoop(B.index(0), B.index(1), 1, [&](Value *Half) {
      Value *Before = B.CreateIsNull(Half);
      B.coldLoop(
          B.pick(Before, Any.First, Tail), B.pick(Before, Head, Any.Last), 1,
          [&](Value *Step) {
            forCells(Stmt.Domain, at({{Shape.Depth, Step}}), R, C,
                     [&](const Point &P) { Instance(V, Mem, Stmt, P).run(); });
          });
      B.branch(B.both(Before, Shared), [&] { update(R, C, All, Inside); });
    });
  });
}

/// Runs the current depths for some rows, and for some strips of the columns.
void Emitter::tiles(Interval R, Interval C) {
  blocks(R, Shape.BlockRows, [&](Interval RowBlock) {
    Rows.Current = RowBlock;
    pack(Rows, RowBlock);
    blocks(C, Shape.TileColumns, [&](Interval Strip) {
      blocks(RowBlock, Shape.TileRows, [&](Interval Few) { tile(Few, Strip); });
    });
  });
}

void Emitter::run(Team *Crew, const Sharing *How) {
  // The buffers are reused, so no loop around is parallel in LLVM's sense.
  SaveAndRestore Loops(Mem.Parallel, {});
  SaveAndRestore Outside(Mem.Unconditional, size_t(0));
  V.locate(Stmt.Loc);
  unsigned Cells = Shape.TileRows * Shape.TileColumns;
  Spill = B.slot(Stmt.Write.Ty, Cells);
  B.CreateStore(
       Constant::getNullValue(FixedVectorType::get(Stmt.Write.Ty, Cells)),
       Spill)
      ->setAlignment(Align(1));
  Interval AllRows = whole(Shape.Row), AllDepths = whole(Shape.Depth);
  // Boxes are cut at multiples of a tile from where each side begins.
  auto SideOf = [&](Interval All, int64_t Tile) {
    return Team::Side{{B.index(0), B.minus(All.Last, All.First)}, Tile};
  };
  auto In = [&](Interval All, Interval Part) {
    return Interval{B.plus(All.First, Part.First),
                    B.plus(All.First, Part.Last)};
  };
  auto Step = [&](Interval C) {
    if (!Crew) {
      pack(Columns, C);
      return tiles(AllRows, C);
    }
    Team::Side Across = SideOf(C, Shape.TileColumns);
    Crew->forBoxes(
        {Sharing::Boxes}, Across,
        [&](ArrayRef<Interval> Box, Value *) { pack(Columns, In(C, Box[0])); });
    Crew->barrier();
    Crew->forBoxes(*How, {SideOf(AllRows, Shape.TileRows), Across},
                   [&](ArrayRef<Interval> Box, Value *) {
                     Interval R = In(AllRows, Box[0]);
                     tiles(R, In(C, Box[1]));
                   });
    Crew->barrier();
  };
  B.branch(B.atMost(AllRows.First, AllRows.Last), [&] {
    blocks(whole(Shape.Column), Shape.BlockColumns, [&](Interval ColumnBlock) {
      Columns.Current = ColumnBlock;
      blocks(AllDepths, Shape.BlockDepth, [&](Interval DepthBlock) {
        Depths = DepthBlock;
        Step(ColumnBlock);
      });
    });
  });
}

void emitContraction(Values &V, Memory &Mem, const Point &Outer, Team *Crew,
                     const Sharing *How) {
  Emitter(V, Mem, Outer, Crew).run(Crew, How);
}

} // namespace polyloom
