#include "KernelEmitter.h"

#include "Folds.h"
#include "Grid.h"
#include "Product.h"
#include "Slices.h"
#include "Streaming.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

SmallVector<GridLoop, 3> gridOf(const Scop &S, const Kernel &K) {
  SmallVector<GridLoop, 3> Grid;
  if (K.Fused) {
    for (auto [Dim, Places] : enumerate(K.Fused->Strip))
      Grid.push_back({{{}, Places}, placesOf(S, *K.Fused, Dim)});
    return Grid;
  }
  for (const Axis *A : K.band())
    Grid.push_back({*A});
  if (K.isContraction()) {
    const ScheduleNode::Product &P = K.Body->Shape;
    unsigned Stmt = K.Body->Stmt, Depth = S.Statements[Stmt].depth();
    Grid.push_back({{{{Stmt, Position::iterator(P.Row, Depth)}}, P.BlockRows}});
    Grid.push_back(
        {{{{Stmt, Position::iterator(P.Column, Depth)}}, P.BlockColumns}});
  } else {
    for (auto [Loop, Threads] :
         zip(reverse(Grid), std::array{K.Width, K.Height}))
      Loop.Along.Step = Threads;
  }
  for (GridLoop &Loop : Grid)
    Loop.Ranges = rangesOf(S, *K.Body, Loop.Along, K.host());
  return Grid;
}

ScheduleTree threadBody(const Scop &S, const Kernel &K) {
  if (K.isContraction() || K.Fused)
    return ScheduleNode::sequence({});
  return K.Staged ? slicedBody(S, K) : ScheduleTree(K.Root, K.Body);
}

Ast loopsOf(Scop &S, const Kernel &K, const ScheduleNode &Body,
            ArrayRef<GridLoop> Grid) {
  // A thread need not test what the loops over the grid ensure.
  SaveAndRestore Outside(S.Context);
  for (auto [Index, Loop] : enumerate(Grid)) {
    if (K.worksInBlocks() || Loop.Ranges.size() != 1)
      continue;
    const Range &R = Loop.Ranges[0];
    isl::pw_aff Origin =
        parameterOn(R.Low.domain().space(), originName(K.HostLoops + Index));
    isl::set Inside =
        R.Low.le_set(Origin).intersect(R.High.ge_set(Origin)).coalesce();
    if (Inside.n_basic_set() == 1 && !Inside.involves_locals())
      S.Context = S.Context.intersect(Inside);
  }
  return {S, Body, K.Around};
}

namespace {
/// Writes the loops over the grid, each of which binds its origin.
struct GridEmitter {
  Values &V;
  const Kernel &K;
  ArrayRef<GridLoop> Grid;
  /// Values of the host.
  ArrayRef<IndexRange> Extents;
  CodeBuilder::Body Inside;

  void bind(size_t Index, Value *Offset) {
    V.bind(originName(K.HostLoops + Index),
           V.B.plus(V.imported(Extents[Index].First), Offset));
  }
  void plane(size_t Rank);
  void planes(Value *Count);
};
} // namespace

/// The loop along y is the inner one, as it is the one that goes round.
void GridEmitter::plane(size_t Rank) {
  if (Rank == std::min<size_t>(Grid.size(), GridZ))
    return Inside();
  CodeBuilder &B = V.B;
  size_t Index = Grid.size() - 1 - Rank;
  forShares(B, GridAxis(Rank), V.imported(Extents[Index].Count),
            Grid[Index].Along.Step,
            K.worksInBlocks() ? B.index(0) : threadIndex(B, GridAxis(Rank)),
            [&](Value *Offset) {
              bind(Index, Offset);
              plane(Rank + 1);
            });
}

void GridEmitter::planes(Value *Count) {
  if (Grid.size() <= 2)
    return plane(0);
  CodeBuilder &B = V.B;
  forShares(B, GridZ, V.imported(Count), 1, B.index(0), [&](Value *Rest) {
    for (size_t Index = Grid.size() - 3; Index > 0; --Index) {
      Value *Length = V.imported(Extents[Index].Count);
      bind(Index, B.CreateURem(Rest, Length));
      Rest = B.CreateUDiv(Rest, Length);
    }
    bind(0, B.times(Rest, Grid[0].Along.Step));
    plane(0);
  });
}

/// Has each store to a masked array set the mask of its bytes.
static void markStores(Values &V, const DeviceScop &D) {
  Function &F = V.B.function();
  SmallVector<StoreInst *> Stores;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Stores.push_back(Store);
  for (auto [Id, Distance] : D.Masks)
    for (StoreInst *Store : Stores) {
      Value *Cell = Store->getPointerOperand();
      if (getUnderlyingObject(Cell, 0) != V.invariant(V.S.Arrays[Id].Bases[0]))
        continue;
      IRBuilder<> B(Store);
      Type *Bits = B.getIntNTy(
          F.getDataLayout().getTypeStoreSizeInBits(getLoadStoreType(Store)));
      B.CreateAlignedStore(Constant::getAllOnesValue(Bits),
                           B.CreatePtrAdd(Cell, V.invariant(Distance)),
                           Store->getAlign());
    }
}

/// Whether \p V is a constant that only the linker of another module knows.
static bool isForeign(const Value *V, const Module &Own) {
  if (const auto *Global = dyn_cast<GlobalValue>(V))
    return Global->getParent() != &Own;
  const auto *C = dyn_cast<Constant>(V);
  return C && any_of(C->operands(),
                     [&](const Use &Part) { return isForeign(Part, Own); });
}

/// A thread that runs a single instance spends most of its time on finding it.
/// So where there are blocks to spare, each does the work of several.
static void thinOut(CodeBuilder &B, const Kernel &K,
                    std::array<Value *, 3> &Blocks) {
  constexpr int64_t Rounds = 4, Plenty = 4096;
  if (K.band().empty() || K.isContraction() ||
      !all_of(K.parts(), std::mem_fn(&ScheduleNode::isLeaf)))
    return;
  Value *All = B.times(B.times(Blocks[GridX], Blocks[GridY]), Blocks[GridZ]);
  Value *&Inner = Blocks[K.band().size() > 1 ? GridY : GridX];
  Inner = B.pick(B.atMost(B.index(Plenty), All),
                 B.floorDiv(B.plus(Inner, Rounds - 1), Rounds), Inner);
}

/// Each block has a partial result. The threads along x are the most likely to
/// find their work in one round.
static void capBlocks(CodeBuilder &B, std::array<Value *, 3> &Blocks) {
  constexpr int64_t MostAlongX = 32;
  Value *Left = B.index(MaxFoldingBlocks);
  bool IsLine = Blocks[GridY] == B.index(1);
  for (Value *&Count : Blocks) {
    Count = B.least(
        Count, &Count == Blocks.data() && !IsLine ? B.index(MostAlongX) : Left);
    Left = B.CreateUDiv(Left, B.most(Count, B.index(1)));
  }
}

Launch emitKernel(Values &Host, DeviceScop &D, const Kernel &K, Module &Device,
                  const Twine &Name, const KernelTraits &Traits) {
  SmallVector<GridLoop, 3> Grid = gridOf(D.Model, K);
  SmallVector<IndexRange, 3> Extents;
  Launch L;
  L.Blocks.fill(Host.B.index(1));
  for (auto [Index, Loop] : enumerate(Grid)) {
    Value *Count = Extents.emplace_back(Host.extent(Loop.Ranges)).Count;
    Value *&Blocks = L.Blocks[std::min<size_t>(Grid.size() - 1 - Index, GridZ)];
    Blocks =
        Host.B.times(Host.B.floorDiv(Host.B.plus(Count, Loop.Along.Step - 1),
                                     Loop.Along.Step),
                     Blocks);
  }
  Value *Planes = L.Blocks[GridZ];
  if (K.Folds.empty())
    thinOut(Host.B, K, L.Blocks);
  else
    capBlocks(Host.B, L.Blocks);
  ScheduleTree Tree = threadBody(D.Model, K);
  Ast Code = loopsOf(D.Model, K, *Tree, Grid);

  // A kernel inherits neither the host's attributes nor its debug information.
  Type *Void = Host.B.getVoidTy();
  Function *Blank = Function::Create(FunctionType::get(Void, false),
                                     Function::ExternalLinkage, "", Device);
  Outline Body(*Blank, Name, Void, DebugLoc());
  Blank->eraseFromParent();
  CodeBuilder &B = Body.builder();
  Values V(Host, B, Body.bindings());
  Checks Unused(B, /*Numbered=*/false);
  Memory Mem(V, Code);
  Mem.allocate(Unused, 0, B.index(1));
  V.computeInvariantsHere();
  B.NoWrap = true;
  auto Inside = [&] {
    if (K.isContraction())
      emitProduct(V, Mem, K, Grid.end()[-2].Along, Grid.back().Along,
                  Traits.CopiesInBackground);
    else if (K.Fused)
      emitSweeps(V, Mem, D, K);
    else if (K.Staged)
      emitSlices(V, Mem, Code, D, K);
    else
      emitLoops(V, Mem, Code);
  };
  auto Loops = [&] { GridEmitter{V, K, Grid, Extents, Inside}.planes(Planes); };
  if (K.Folds.empty())
    Loops();
  else
    emitFolds(V, Mem, K, V.invariant(D.Partials.at(&K)),
              B.CreateIsNotNull(Body.extraParameter(B.getInt32Ty())), Loops);
  B.CreateRetVoid();

  markStores(V, D);
  lowerOperations(B.function(), Traits.Like,
                  D.Errors ? V.invariant(*D.Errors) : nullptr);
  for (Instruction &I : instructions(B.function()))
    for (Use &Operand : I.operands())
      if (isForeign(Operand, Device))
        Operand = Body.bindings().LiveIn(Operand);

  Function *F = Body.finish(L.Arguments);
  F->setLinkage(Function::ExternalLinkage);
  F->setCallingConv(isForOpenCl(Device) ? CallingConv::SPIR_KERNEL
                                        : CallingConv::PTX_Kernel);
  F->setConvergent();
  F->addFnAttr("nvvm.reqntid", formatv("{0},{1},1", K.Width, K.Height).str());
  for (auto [Parameter, Argument] : zip(F->args(), L.Arguments))
    for (unsigned Base : D.Bases)
      if (D.Model.Invariants[Base].V == Argument)
        Parameter.addAttr(Attribute::NoAlias);
  return L;
}

} // namespace polyloom
