#include "Product.h"

#include "Grid.h"
#include "polyloom/Emit/Instance.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace polyloom {

/// A thread's rows and columns come in groups that one load fetches: of so many
/// numbers, and at most so many bytes.
constexpr int64_t MaxGroup = 4, WidestLoad = 16;
/// The threads that stage one row take so many depths of it. They then find
/// different banks, since the lines are SharedPadding out of step.
constexpr int64_t DepthsAtOnce = 8;

namespace {

struct Operand {
  unsigned Node;
  Type *Ty;
  int64_t Bytes;
  /// Whether neighbouring threads fetch neighbouring depths.
  bool AlongDepth;
  GlobalVariable *Shared = nullptr;
  /// The elements of a line in shared memory, and those that a thread fetches
  /// at once, by one load for each of the nodes Wide.
  int64_t Line = 0, Run = 1;
  SmallVector<unsigned, 2> Wide;
  bool InBackground = false;
  /// What this thread has fetched of the next slice.
  SmallVector<Value *, 4> Fetched;
};

/// The Run elements of a slice that a thread stages together.
struct Share {
  const Operand &Of;
  ArrayRef<Value *> Slots;
  Value *Step, *Place;
};

/// The rows or the columns.
struct Side {
  unsigned Dim;
  int64_t Tile, Block;
  Value *Origin, *Thread;
  /// The pairs of this iterator and the depth that the statement has.
  isl::set Pairs;
  SmallVector<Operand, 2> Operands;
  int64_t Group = MaxGroup;
};

class ProductEmitter {
public:
  ProductEmitter(Values &V, Memory &Mem, const Kernel &K, const Axis &RowAxis,
                 const Axis &ColumnAxis, bool InBackground);
  void run();

private:
  void addOperand(Side &To, unsigned Node, bool InBackground);
  void beginPhase();
  Value *placeOf(const Side &Of, int64_t Index);
  Value *inShared(const Operand &O, Value *Buffer, Value *Step, Value *Place);
  void forOwnShares(function_ref<void(const Side &, const Share &)> Each);
  void forCells(function_ref<void(int64_t, int64_t, const Point &)> Each);
  void stage(const Share &Own, Value *Buffer);
  void fetchWide(const Share &Own, ArrayRef<Point> Points);
  void fetch(const Side &Of, const Share &Own, Value *Slice, Value *Buffer);
  void synchronize();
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
                               const Axis &RowAxis, const Axis &ColumnAxis,
                               bool InBackground)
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
    addOperand(Rows, Node, InBackground);
  for (unsigned Node : Parts.Columns)
    addOperand(Columns, Node, InBackground);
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

/// Whether a step of \p Dim takes \p Read to the very next element.
static bool isContiguous(const Scop &S, const Access &Read, unsigned Dim,
                         int64_t Bytes) {
  return Read.isAffine() && !Read.Subscripts.empty() &&
         S.Arrays[Read.ArrayId].Strides.back().asConstant() == Bytes &&
         none_of(drop_end(Read.Subscripts),
                 [&](auto &F) { return involves(F, Dim); }) &&
         !involves(Read.Subscripts.back().sub(dimensionOn(
                       Read.Subscripts.back().domain().space(), Dim)),
                   Dim);
}

void ProductEmitter::addOperand(Side &To, unsigned Index, bool InBackground) {
  const Node &Root = Stmt.Nodes[Index];
  auto BytesOf = [&](const Node &N) {
    return int64_t(B.module().getDataLayout().getTypeAllocSize(N.Ty));
  };
  Operand O{Index, Root.Ty, BytesOf(Root),
            walksAlong(Stmt, Index, Shape.Depth, To.Dim)};
  O.Line = To.Block + SharedPadding / O.Bytes;
  O.Shared = sharedArray(B.module(), O.Ty, 2 * Shape.BlockDepth * O.Line);
  O.Fetched.resize(To.Block * Shape.BlockDepth / (K.Width * K.Height));
  for (Value *&Slot : O.Fetched)
    Slot = B.slot(O.Ty);
  O.InBackground = InBackground && Root.K == Node::Read && O.Bytes >= 4 &&
                   !Stmt.Reads[Root.Id].Address &&
                   Mem.alignment(Stmt.Reads[Root.Id]) >= O.Bytes;

  BitVector Needed = Stmt.neededBy(Index);
  // A copy in the background cannot spread its elements over several lines.
  if (none_of(Stmt.Nodes, std::mem_fn(&Node::isLazy)) &&
      !(O.InBackground && O.AlongDepth))
    for (unsigned Id : Needed.set_bits())
      if (const Node &N = Stmt.Nodes[Id];
          N.K == Node::Read && BytesOf(N) <= O.Bytes && !N.Ty->isIntegerTy(1) &&
          isContiguous(V.S, Stmt.Reads[N.Id],
                       O.AlongDepth ? Shape.Depth : To.Dim, BytesOf(N)))
        O.Wide.push_back(Id);
  int64_t Group = std::min(MaxGroup, WidestLoad / O.Bytes);
  if (!O.Wide.empty())
    O.Run = std::min(Group, int64_t(O.Fetched.size()));
  To.Group = std::min(To.Group, Group);
  To.Operands.push_back(O);
}

/// Reads the thread's index anew. LLVM would otherwise keep the addresses and
/// bounds of all cells in registers from one phase to the next.
void ProductEmitter::beginPhase() {
  Rows.Thread = freshThreadIndex(B, GridY, K.Height);
  Columns.Thread = freshThreadIndex(B, GridX, K.Width);
}

/// Where in the block this thread's row or column \p Index lies. The groups of
/// neighbouring threads are adjacent, so they fall into different banks.
Value *ProductEmitter::placeOf(const Side &Of, int64_t Index) {
  int64_t Threads = Of.Block / Of.Tile;
  return B.plus(B.times(Of.Thread, Of.Group),
                Index / Of.Group * Of.Group * Threads + Index % Of.Group);
}

Value *ProductEmitter::inShared(const Operand &O, Value *Buffer, Value *Step,
                                Value *Place) {
  Value *Line = B.plus(B.times(Buffer, Shape.BlockDepth), Step);
  return B.CreateGEP(O.Ty, O.Shared, B.plus(B.times(Line, O.Line), Place));
}

void ProductEmitter::forOwnShares(
    function_ref<void(const Side &, const Share &)> Each) {
  Value *Thread = B.plus(B.times(Rows.Thread, K.Width), Columns.Thread);
  for (const Side *Of : {&Rows, &Columns})
    for (const Operand &O : Of->Operands)
      for (size_t Done = 0; Done < O.Fetched.size(); Done += O.Run) {
        int64_t Depths =
            O.AlongDepth ? std::min(DepthsAtOnce, Shape.BlockDepth) : 1;
        Value *First =
            B.plus(B.times(Thread, O.Run), int64_t(Done) * K.Width * K.Height);
        Value *Step =
            B.plus(B.times(B.floorDiv(First, Depths * Of->Block), Depths),
                   B.CreateAnd(First, Depths - 1));
        Each(*Of, {O, ArrayRef(O.Fetched).slice(Done, O.Run), Step,
                   B.CreateAnd(B.floorDiv(First, Depths), Of->Block - 1)});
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

/// Moves what was fetched from the registers to shared memory.
void ProductEmitter::stage(const Share &Own, Value *Buffer) {
  const Operand &O = Own.Of;
  bool IsApart = O.AlongDepth || O.Run == 1;
  Value *All = PoisonValue::get(FixedVectorType::get(O.Ty, O.Run));
  for (auto [Index, Slot] : enumerate(Own.Slots)) {
    Value *One = B.CreateLoad(O.Ty, Slot);
    if (IsApart)
      B.CreateStore(One, inShared(O, Buffer, B.plus(Own.Step, int64_t(Index)),
                                  Own.Place));
    else
      All = B.CreateInsertElement(All, One, Index);
  }
  if (!IsApart)
    B.CreateAlignedStore(All, inShared(O, Buffer, Own.Step, Own.Place),
                         Align(O.Run * O.Bytes));
}

void ProductEmitter::fetchWide(const Share &Own, ArrayRef<Point> Points) {
  SmallVector<Value *, 2> Vectors;
  for (unsigned Id : Own.Of.Wide) {
    const Access &Read = Stmt.Reads[Stmt.Nodes[Id].Id];
    Type *Ty = FixedVectorType::get(Read.Ty, Own.Of.Run);
    LoadInst *Load = B.CreateAlignedLoad(
        Ty, Mem.address(Read, Points[0]),
        Align(B.module().getDataLayout().getTypeStoreSize(Ty)));
    Mem.describe(Load, Read);
    Vectors.push_back(Load);
  }
  for (auto [Index, P, Slot] : enumerate(Points, Own.Slots)) {
    Instance One(V, Mem, Stmt, P);
    for (auto [Id, Loaded] : zip(Own.Of.Wide, Vectors))
      One.assume(Id, B.CreateExtractElement(Loaded, Index));
    B.CreateStore(One.evaluate(Own.Of.Node), Slot);
  }
}

/// What lies outside the domain is zero, and reaches no cell that is stored.
void ProductEmitter::fetch(const Side &Of, const Share &Own, Value *Slice,
                           Value *Buffer) {
  const Operand &O = Own.Of;
  SmallVector<Point, 4> Points;
  for (int64_t Index : seq(O.Run))
    Points.push_back(Outer.with(
        {{Of.Dim,
          B.plus(B.plus(Of.Origin, Own.Place), O.AlongDepth ? 0 : Index)},
         {Shape.Depth,
          B.plus(B.plus(Slice, Own.Step), O.AlongDepth ? Index : 0)}}));
  auto OneByOne = [&] {
    for (auto [P, Slot] : zip(Points, Own.Slots)) {
      B.CreateStore(Constant::getNullValue(O.Ty), Slot);
      B.branch(V.contains(Of.Pairs, P.At), [&, &P = P, Slot = Slot] {
        B.CreateStore(Instance(V, Mem, Stmt, P).evaluate(O.Node), Slot);
      });
    }
    if (O.InBackground)
      stage(Own, Buffer);
  };
  if (O.Run == 1 && !O.InBackground)
    return OneByOne();

  auto AddressOf = [&](unsigned Id) {
    return Mem.address(Stmt.Reads[Stmt.Nodes[Id].Id], Points[0]);
  };
  Value *IsWhole = B.both(V.contains(Of.Pairs, Points[0].At),
                          V.contains(Of.Pairs, Points.back().At));
  for (unsigned Id : O.Wide) {
    uint64_t Bytes =
        O.Run * B.module().getDataLayout().getTypeAllocSize(Stmt.Nodes[Id].Ty);
    IsWhole = B.both(
        IsWhole,
        B.CreateIsNull(B.CreateAnd(
            B.CreatePtrToInt(AddressOf(Id), B.getInt64Ty()), Bytes - 1)));
  }
  auto AtOnce = [&] {
    if (!O.InBackground)
      return fetchWide(Own, Points);
    int64_t Bytes = O.Run * O.Bytes;
    B.CreateIntrinsic(
        Bytes == 4   ? Intrinsic::nvvm_cp_async_ca_shared_global_4
        : Bytes == 8 ? Intrinsic::nvvm_cp_async_ca_shared_global_8
                     : Intrinsic::nvvm_cp_async_cg_shared_global_16,
        {},
        {inShared(O, Buffer, Own.Step, Own.Place),
         B.CreateAddrSpaceCast(AddressOf(O.Node), B.getPtrTy(GlobalSpace))});
  };
  B.branch(IsWhole, AtOnce, OneByOne);
}

void ProductEmitter::synchronize() {
  if (any_of(concat<Operand>(Rows.Operands, Columns.Operands),
             std::mem_fn(&Operand::InBackground)))
    B.CreateIntrinsic(Intrinsic::nvvm_cp_async_wait_all, ArrayRef<Type *>(),
                      {});
  barrier(B);
}

void ProductEmitter::update(Value *Buffer, Value *Slice, Value *Step) {
  std::map<std::pair<unsigned, int64_t>, Value *> Loaded;
  for (const Side *Of : {&Rows, &Columns})
    for (const Operand &O : Of->Operands)
      for (int64_t First = 0; First < Of->Tile; First += Of->Group) {
        Value *Several =
            B.CreateAlignedLoad(FixedVectorType::get(O.Ty, Of->Group),
                                inShared(O, Buffer, Step, placeOf(*Of, First)),
                                Align(Of->Group * O.Bytes));
        for (int64_t Index = 0; Index < Of->Group; ++Index)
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
  auto Fetch = [&](Value *Slice, Value *Buffer) {
    forOwnShares([&](const Side &Of, const Share &Own) {
      fetch(Of, Own, Slice, Buffer);
    });
  };
  Fetch(First, B.index(0));
  B.coldLoop(First, Last, Depth, [&](Value *Slice) {
    Value *Buffer = B.CreateAnd(B.floorDiv(B.minus(Slice, First), Depth), 1);
    forOwnShares([&](const Side &, const Share &Own) {
      if (!Own.Of.InBackground)
        stage(Own, Buffer);
    });
    synchronize();
    Fetch(B.plus(Slice, Depth), B.CreateXor(Buffer, 1));
    Value *LastStep = B.least(B.minus(Last, Slice), B.index(Depth - 1));
    // Two steps at a time hide the latency of shared memory.
    B.loop(
        B.index(0), [&](Value *Step) { return B.atMost(Step, LastStep); },
        B.index(1), [&](Value *Step) { update(Buffer, Slice, Step); },
        {B.property("llvm.loop.unroll.count", 2)});
  });
  synchronize();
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
                 const Axis &Columns, bool InBackground) {
  ProductEmitter(V, Mem, K, Rows, Columns, InBackground).run();
}

} // namespace polyloom
