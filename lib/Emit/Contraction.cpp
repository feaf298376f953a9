#include "Contraction.h"

#include "OpenMP/Team.h"
#include "Packing.h"
#include "polyloom/Emit/Instance.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// Targets with such vectors have masks for such lanes.
constexpr unsigned LeastMaskedBits = 32, LeastMaskedVectorBits = 256;

namespace {

class ContractionEmitter : Packing {
public:
  using Packing::Packing;
  void run(Team *Workers, const Sharing *How);

private:
  Interval whole(unsigned Dim);
  void forCells(const isl::set &Set, const Point &P, Interval R, Interval C,
                function_ref<void(const Point &)> Each);
  void storeChanged(Value *New, Value *Cells);
  void accumulate(Interval R, Interval C, Interval Steps,
                  ArrayRef<Value *> Registers, int64_t Used);
  void kernel(Interval R, Interval C, Interval Steps, ArrayRef<Value *> Cells,
              Value *Width);
  /// Whether an edge tile can stay in place, with masks on its lanes.
  bool masksEdges() const {
    unsigned Bits = Stmt.Write.Ty->getScalarSizeInBits();
    return !Stmt.Guard && Bits >= LeastMaskedBits &&
           Bits * Lanes >= LeastMaskedVectorBits;
  }
  void update(Interval R, Interval C, Interval Steps, Value *Inside);
  void tile(Interval R, Interval C);
  void tiles(Interval R, Interval C);

  Value *Spill = nullptr;
};

} // namespace

Interval ContractionEmitter::whole(unsigned Dim) {
  isl::set Line = Stmt.Domain;
  for (unsigned Other : {Shape.Row, Shape.Column, Shape.Depth})
    if (Other != Dim)
      Line = eliminated(Line, Other, 1);
  return bounds(Line, Dim, Outer, {});
}

void ContractionEmitter::forCells(const isl::set &Set, const Point &P,
                                  Interval R, Interval C,
                                  function_ref<void(const Point &)> Each) {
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

/// A cell whose guard has never held must not be written.
void ContractionEmitter::storeChanged(Value *New, Value *Cells) {
  Align Alignment = Mem.alignment(Stmt.Write);
  Value *Changed = B.differInBits(
      New, B.CreateAlignedLoad(New->getType(), Cells, Alignment));
  B.branch(B.any(Changed),
           [&] { B.CreateMaskedStore(New, Cells, Alignment, Changed); });
}

/// The kernel's loop, for the first \p Used vectors of each row.
void ContractionEmitter::accumulate(Interval R, Interval C, Interval Steps,
                                    ArrayRef<Value *> Registers, int64_t Used) {
  Type *Wide = FixedVectorType::get(Stmt.Write.Ty, Lanes);
  int64_t Vectors = Shape.TileColumns / Lanes;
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

  auto Continues = [&](Value *Step) { return B.atMost(Step, Steps.Last); };
  auto Each = [&](Value *Step) {
    SmallVector<SmallVector<Value *, 2>> Across;
    for (int64_t Vector = 0; Vector < Used; ++Vector)
      Across.push_back(Read(Columns, C.First, Step, Vector * Lanes, Lanes));
    for (int64_t Row = 0; Row < Shape.TileRows; ++Row) {
      SmallVector<Value *, 2> Down = Read(Rows, R.First, Step, Row, 1);
      for (int64_t Vector = 0; Vector < Used; ++Vector) {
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
         {B.property("llvm.loop.unroll.count", Used == Vectors ? 2 : 1),
          B.property("llvm.loop.isvectorized", 1)});
}

/// \p Cells has the address of each row of the tile, where there is room for
/// \p Width cells.
void ContractionEmitter::kernel(Interval R, Interval C, Interval Steps,
                                ArrayRef<Value *> Cells, Value *Width) {
  Type *Wide = FixedVectorType::get(Stmt.Write.Ty, Lanes);
  int64_t Vectors = Shape.TileColumns / Lanes;
  Align Alignment = Mem.alignment(Stmt.Write);
  SmallVector<Value *> Registers;
  for (int64_t Index = 0; Index < Shape.TileRows * Vectors; ++Index)
    Registers.push_back(B.slot(Wide));
  auto Move = [&](bool In, ArrayRef<Value *> Masks) {
    for (auto [Index, Register] : enumerate(Registers)) {
      Value *Cell =
          B.CreateConstGEP1_64(Wide, Cells[Index / Vectors], Index % Vectors);
      Value *Mask = Masks.empty() ? nullptr : Masks[Index % Vectors];
      if (In && Mask)
        B.CreateStore(B.CreateMaskedLoad(Wide, Cell, Alignment, Mask,
                                         Constant::getNullValue(Wide)),
                      Register);
      else if (In)
        B.CreateStore(B.CreateAlignedLoad(Wide, Cell, Alignment), Register);
      else if (Mask)
        B.CreateMaskedStore(B.CreateLoad(Wide, Register), Cell, Alignment,
                            Mask);
      else if (!Stmt.Guard)
        B.CreateAlignedStore(B.CreateLoad(Wide, Register), Cell, Alignment);
      else
        storeChanged(B.CreateLoad(Wide, Register), Cell);
    }
  };
  auto Transfer = [&](bool In) {
    if (!masksEdges())
      return Move(In, {});
    B.branch(
        B.atMost(B.index(Shape.TileColumns), Width), [&] { Move(In, {}); },
        [&] {
          Type *Index = B.getIntNTy(Wide->getScalarSizeInBits());
          Value *Lane = B.CreateStepVector(Wide->getWithNewType(Index));
          SmallVector<Value *> Masks;
          for (int64_t First = 0; First < Shape.TileColumns; First += Lanes)
            Masks.push_back(B.CreateICmpSLT(
                Lane,
                B.spread(B.CreateTrunc(B.plus(Width, -First), Index), Lane)));
          Move(In, Masks);
        });
  };
  std::function<void(int64_t)> From = [&](int64_t Used) {
    // A kernel with a guard is too long to have once for each width.
    B.branch(
        Used == 1 || Stmt.Guard
            ? B.getTrue()
            : B.CreateICmpSGT(B.length(C), B.index((Used - 1) * Lanes)),
        [&] { accumulate(R, C, Steps, Registers, Used); },
        [&] { From(Used - 1); });
  };
  Transfer(true);
  From(Vectors);
  Transfer(false);
}

/// Runs the depths \p Steps, which all cells of the tile have that have any.
void ContractionEmitter::update(Interval R, Interval C, Interval Steps,
                                Value *Inside) {
  Type *Ty = Stmt.Write.Ty;
  Value *Direct =
      B.getInt1(Mem.stride(Stmt.Write, *Outer.Of, along(Shape.Column)) == 1);
  if (Direct == B.getTrue())
    Direct = B.both(
        Inside,
        B.both(B.atMost(B.plus(R.First, Shape.TileRows - 1), R.Last),
               masksEdges()
                   ? B.getTrue()
                   : B.atMost(B.plus(C.First, Shape.TileColumns - 1), C.Last)));
  auto Exchange = [&](bool In) {
    forCells(Stmt.Domain, Outer.with({{Shape.Depth, Steps.First}}), R, C,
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
               B.branch(Stmt.Guard ? B.differInBits(New, Cell.load(Stmt.Write))
                                   : B.getTrue(),
                        [&] { Cell.store(Stmt.Write, New); });
             });
  };
  auto InPlace = [&] {
    SmallVector<Value *> Cells;
    for (int64_t Row = 0; Row < Shape.TileRows; ++Row) {
      auto Address = [&](Value *At) {
        return Mem.address(
            Stmt.Write, Outer.with({{Shape.Row, At}, {Shape.Column, C.First}}));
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
  kernel(R, C, Steps, B.choose(Direct, InPlace, Spilled),
         B.pick(Direct, B.length(C), B.index(Shape.TileColumns)));
  B.branch(B.CreateNot(Direct), [&] { Exchange(false); });
}

void ContractionEmitter::tile(Interval R, Interval C) {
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
          Face, Outer
                    .with({{Shape.Row,
                            Sign * Factor(Shape.Row) > 0 ? R.Last : R.First},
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
            forCells(Stmt.Domain, Outer.with({{Shape.Depth, Step}}), R, C,
                     [&](const Point &P) { Instance(V, Mem, Stmt, P).run(); });
          });
      B.branch(B.both(Before, Shared), [&] { update(R, C, All, Inside); });
    });
  });
}

/// Runs the current depths for some rows, and for some strips of the columns.
void ContractionEmitter::tiles(Interval R, Interval C) {
  blocks(R, Shape.BlockRows, [&](Interval RowBlock) {
    Rows.Current = RowBlock;
    packOnce(Rows);
    blocks(C, Shape.TileColumns, [&](Interval Strip) {
      blocks(RowBlock, Shape.TileRows, [&](Interval Few) { tile(Few, Strip); });
    });
  });
}

void ContractionEmitter::run(Team *Workers, const Sharing *How) {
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
    if (!Workers) {
      packOnce(Columns);
      return tiles(AllRows, C);
    }
    Team::Side Across = SideOf(C, Shape.TileColumns);
    Workers->forBoxes({Sharing::Boxes}, {SideOf(Depths, 8), Across},
                      [&](ArrayRef<Interval> Box, Value *) {
                        pack(Columns, In(C, Box[1]), In(Depths, Box[0]));
                      });
    Workers->barrier();
    Workers->forBoxes(*How, {SideOf(AllRows, Shape.TileRows), Across},
                      [&](ArrayRef<Interval> Box, Value *) {
                        Interval R = In(AllRows, Box[0]);
                        tiles(R, In(C, Box[1]));
                      });
    Workers->barrier();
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

void emitContraction(Values &V, Memory &Mem, const Point &Outer, Team *Workers,
                     const Sharing *How) {
  ContractionEmitter(V, Mem, Outer, Workers).run(Workers, How);
}

} // namespace polyloom
