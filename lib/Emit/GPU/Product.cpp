#include "Product.h"

#include "Grid.h"
#include "polyloom/Emit/Instance.h"

#include "polyloom/Model/Operands.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace polyloom {

/// A thread's rows and columns come in groups that one load fetches.
constexpr int64_t Group = 4;

namespace {

struct Operand {
  unsigned Node;
  Type *Ty;
  GlobalVariable *Shared;
  /// Whether neighbouring threads fetch neighbouring depths.
  bool AlongDepth;
  /// What this thread has fetched of the next slice.
  SmallVector<Value *, 4> Fetched;
};

/// The rows or the columns.
struct Side {
  unsigned Dim;
  int64_t Tile, Block;
  Value *Origin, *Thread;
  /// The pairs of this iterator and the depth that the statement has.
  isl::set Pairs;
  SmallVector<Operand, 2> Operands;
};

class ProductEmitter {
public:
  ProductEmitter(Values &V, Memory &Mem, const Kernel &K, const Axis &RowAxis,
                 const Axis &ColumnAxis);
  void run();

private:
  void addOperand(Side &To, unsigned Node);
  void beginPhase();
  Value *placeOf(const Side &Of, int64_t Index);
  Value *inShared(const Side &Of, const Operand &O, Value *Buffer, Value *Step,
                  Value *Place);
  void forShare(function_ref<void(const Side &, const Operand &, Value *Slot,
                                  Value *Step, Value *Place)>
                    Each);
  void forCells(function_ref<void(int64_t, int64_t, const Point &)> Each);
  void fetch(Value *Slice);
  void update(Value *Buffer, Value *Slice, Value *Step);
  void slices(Value *First, Value *Last);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  const Kernel &K;
  const ScheduleNode::Product &Shape;
  const Statement &Stmt;
  Operands Parts;
  /// The instances of this block; the cells of any block; and what else an
  /// instance needs, given its cell and that some instance has its depth.
  isl::set Tile, Cells, Coupling;
  Side Rows, Columns;
  Point Outer = {};
  SmallVector<Value *> Sums;
};

} // namespace

ProductEmitter::ProductEmitter(Values &V, Memory &Mem, const Kernel &K,
                               const Axis &RowAxis, const Axis &ColumnAxis)
    : V(V), B(V.B), Mem(Mem), K(K), Shape(K.Body->Shape),
      Stmt(V.S.Statements[K.Body->Stmt]),
      Parts(operandsOf(Stmt, Shape.Row, Shape.Column, Shape.Depth).value()) {
  isl::set All = instancesWithin(V.S, *K.Body, K.Around);
  unsigned Level = K.Around.size();
  Tile = inStep(inStep(All, K.Body->Stmt, RowAxis, Level), K.Body->Stmt,
                ColumnAxis, Level + 1);
  isl::set Planes = withoutDivisions(
      eliminated(eliminated(All, Shape.Row, 1), Shape.Column, 1));
  isl::set Known = withoutDivisions(eliminated(Planes, Shape.Depth, 1));
  Cells = eliminated(All, Shape.Depth, 1);
  Coupling = All.gist(Cells.intersect(Planes));
  Cells = Cells.gist(Known);
  Rows = {Shape.Row,       Shape.TileRows,
          Shape.BlockRows, V.named(originName(Level)),
          nullptr,         eliminated(All, Shape.Column, 1).gist(Known)};
  Columns = {Shape.Column,
             Shape.TileColumns,
             Shape.BlockColumns,
             V.named(originName(Level + 1)),
             nullptr,
             eliminated(All, Shape.Row, 1).gist(Known)};
  for (unsigned Node : Parts.Rows)
    addOperand(Rows, Node);
  for (unsigned Node : Parts.Columns)
    addOperand(Columns, Node);
}

/// Whether some read that node \p Index needs has \p Dim in a later subscript
/// than \p Other.
static bool walksAlong(const Statement &Stmt, unsigned Index, unsigned Dim,
                       unsigned Other) {
  const Node &N = Stmt.Nodes[Index];
  if (N.K == Node::Read)
    for (const isl::pw_aff &Subscript : reverse(Stmt.Reads[N.Id].Subscripts))
      if (involves(Subscript, Dim) || involves(Subscript, Other))
        return !involves(Subscript, Other);
  return any_of(N.Operands, [&](unsigned Operand) {
    return walksAlong(Stmt, Operand, Dim, Other);
  });
}

void ProductEmitter::addOperand(Side &To, unsigned Node) {
  Type *Ty = Stmt.Nodes[Node].Ty;
  GlobalVariable *Shared = sharedArray(
      B.module(), Ty, 2 * Shape.BlockDepth * (To.Block + SharedPadding));
  Operand O{Node, Ty, Shared, walksAlong(Stmt, Node, Shape.Depth, To.Dim)};
  O.Fetched.resize(To.Block * Shape.BlockDepth / (K.Width * K.Height));
  for (Value *&Slot : O.Fetched)
    Slot = B.slot(Ty);
  To.Operands.push_back(O);
}

/// Reads the thread's index anew, unknown to LLVM. It would otherwise keep the
/// addresses and bounds of all cells in registers from one phase to the next.
void ProductEmitter::beginPhase() {
  for (auto [Of, Text] : {std::pair(&Rows, "mov.u32 $0, %tid.y;"),
                          std::pair(&Columns, "mov.u32 $0, %tid.x;")}) {
    CallInst *Read = B.CreateCall(InlineAsm::get(
        FunctionType::get(B.getInt32Ty(), false), Text, "=r", true));
    Read->addRangeRetAttr({APInt(32, 0), APInt(32, Of->Block / Of->Tile)});
    Of->Thread = B.CreateZExt(Read, B.getInt64Ty());
  }
}

/// Where in the block this thread's row or column \p Index lies. The groups of
/// neighbouring threads are adjacent, so they fall into different banks.
Value *ProductEmitter::placeOf(const Side &Of, int64_t Index) {
  int64_t Threads = Of.Block / Of.Tile;
  return B.plus(B.times(Of.Thread, Group),
                Index / Group * Group * Threads + Index % Group);
}

Value *ProductEmitter::inShared(const Side &Of, const Operand &O, Value *Buffer,
                                Value *Step, Value *Place) {
  Value *Line = B.plus(B.times(Buffer, Shape.BlockDepth), Step);
  return B.CreateGEP(O.Ty, O.Shared,
                     B.plus(B.times(Line, Of.Block + SharedPadding), Place));
}

/// For each element of a slice that this thread stages.
void ProductEmitter::forShare(
    function_ref<void(const Side &, const Operand &, Value *, Value *, Value *)>
        Each) {
  int64_t Threads = K.Width * K.Height;
  Value *Thread = B.plus(B.times(Rows.Thread, K.Width), Columns.Thread);
  for (const Side *Of : {&Rows, &Columns})
    for (const Operand &O : Of->Operands) {
      int64_t Length = O.AlongDepth ? Shape.BlockDepth : Of->Block;
      Value *Fast = B.CreateAnd(Thread, Length - 1);
      for (auto [Pass, Slot] : enumerate(O.Fetched)) {
        Value *Slow = B.plus(B.floorDiv(Thread, Length),
                             int64_t(Pass) * Threads / Length);
        Each(*Of, O, Slot, O.AlongDepth ? Fast : Slow,
             O.AlongDepth ? Slow : Fast);
      }
    }
}

void ProductEmitter::forCells(
    function_ref<void(int64_t, int64_t, const Point &)> Each) {
  SmallVector<Value *, 8> Across;
  for (int64_t Column = 0; Column < Columns.Tile; ++Column)
    Across.push_back(B.plus(Columns.Origin, placeOf(Columns, Column)));
  for (int64_t Row = 0; Row < Rows.Tile; ++Row) {
    Value *Down = B.plus(Rows.Origin, placeOf(Rows, Row));
    for (int64_t Column = 0; Column < Columns.Tile; ++Column)
      Each(Row, Column,
           Outer.with({{Rows.Dim, Down}, {Columns.Dim, Across[Column]}}));
  }
}

/// What lies outside the domain is zero, and reaches no cell that is stored.
void ProductEmitter::fetch(Value *Slice) {
  forShare([&](const Side &Of, const Operand &O, Value *Slot, Value *Step,
               Value *Place) {
    Point P = Outer.with({{Of.Dim, B.plus(Of.Origin, Place)},
                          {Shape.Depth, B.plus(Slice, Step)}});
    B.CreateStore(Constant::getNullValue(O.Ty), Slot);
    B.branch(V.contains(Of.Pairs, P.At), [&] {
      B.CreateStore(Instance(V, Mem, Stmt, P).evaluate(O.Node), Slot);
    });
  });
}

void ProductEmitter::update(Value *Buffer, Value *Slice, Value *Step) {
  std::map<std::pair<unsigned, int64_t>, Value *> Loaded;
  for (const Side *Of : {&Rows, &Columns})
    for (const Operand &O : Of->Operands)
      for (int64_t First = 0; First < Of->Tile; First += Group) {
        Value *Several = B.CreateAlignedLoad(
            FixedVectorType::get(O.Ty, Group),
            inShared(*Of, O, Buffer, Step, placeOf(*Of, First)),
            commonAlignment(Align(16),
                            Group * O.Ty->getScalarSizeInBits() / 8));
        for (int64_t Index = 0; Index < Group; ++Index)
          Loaded[{O.Node, First + Index}] =
              B.CreateExtractElement(Several, Index);
      }
  Value *Depth = B.plus(Slice, Step);
  bool Coupled = isl_set_plain_is_universe(Coupling.get()) != isl_bool_true;
  forCells([&](int64_t Row, int64_t Column, Point P) {
    P.At[Shape.Depth] = Depth;
    Value *Slot = Sums[Row * Columns.Tile + Column];
    Value *Old = B.CreateLoad(Stmt.Write.Ty, Slot);
    Instance Each(V, Mem, Stmt, P);
    for (unsigned Node : Parts.Old)
      Each.assume(Node, Old);
    for (unsigned Node : Parts.Rows)
      Each.assume(Node, Loaded[{Node, Row}]);
    for (unsigned Node : Parts.Columns)
      Each.assume(Node, Loaded[{Node, Column}]);
    Value *New = Each.evaluate(Stmt.Value);
    B.CreateStore(Coupled ? B.pick(V.contains(Coupling, P.At), New, Old) : New,
                  Slot);
  });
}

void ProductEmitter::slices(Value *First, Value *Last) {
  int64_t Depth = Shape.BlockDepth;
  fetch(First);
  B.coldLoop(First, Last, Depth, [&](Value *Slice) {
    Value *Buffer = B.CreateAnd(B.floorDiv(B.minus(Slice, First), Depth), 1);
    forShare([&](const Side &Of, const Operand &O, Value *Slot, Value *Step,
                 Value *Place) {
      B.CreateStore(B.CreateLoad(O.Ty, Slot),
                    inShared(Of, O, Buffer, Step, Place));
    });
    barrier(B);
    fetch(B.plus(Slice, Depth));
    Value *LastStep = B.least(B.minus(Last, Slice), B.index(Depth - 1));
    // Two steps at a time hide the latency of shared memory.
    B.loop(
        B.index(0), [&](Value *Step) { return B.atMost(Step, LastStep); },
        B.index(1), [&](Value *Step) { update(Buffer, Slice, Step); },
        {B.property("llvm.loop.unroll.count", 2)});
  });
  barrier(B);
}

void ProductEmitter::run() {
  Range Depths{lowestOf(Tile, Shape.Depth), highestOf(Tile, Shape.Depth)};
  B.branch(V.contains(Depths.Low.domain().gist(V.S.Context)), [&] {
    // The loops around fix all but the three iterators of the contraction.
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim)
      Outer.At.push_back(
          is_contained({Shape.Row, Shape.Column, Shape.Depth}, Dim)
              ? B.index(0)
              : V.function(lowestOf(Tile, Dim).coalesce()));
    beginPhase();
    forCells([&](int64_t, int64_t, const Point &P) {
      Value *Slot = Sums.emplace_back(B.slot(Stmt.Write.Ty));
      B.CreateStore(Constant::getNullValue(Stmt.Write.Ty), Slot);
      B.branch(V.contains(Cells, P.At), [&] {
        B.CreateStore(Instance(V, Mem, Stmt, P).load(Stmt.Write), Slot);
      });
    });
    beginPhase();
    slices(V.function(Depths.Low.coalesce()),
           V.function(Depths.High.coalesce()));
    beginPhase();
    forCells([&](int64_t Row, int64_t Column, const Point &P) {
      B.branch(V.contains(Cells, P.At), [&] {
        Value *Sum =
            B.CreateLoad(Stmt.Write.Ty, Sums[Row * Columns.Tile + Column]);
        Instance(V, Mem, Stmt, P).store(Stmt.Write, Sum);
      });
    });
  });
}

void emitProduct(Values &V, Memory &Mem, const Kernel &K, const Axis &Rows,
                 const Axis &Columns) {
  ProductEmitter(V, Mem, K, Rows, Columns).run();
}

} // namespace polyloom
