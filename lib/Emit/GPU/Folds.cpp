#include "Folds.h"

#include "Grid.h"
#include "polyloom/Emit/Instance.h"
#include "polyloom/Model/Records.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// What each part of a partial result takes in memory.
constexpr int64_t PartBytes = 8;

namespace {
/// A partial result has a flag that says whether there is any, its value, and
/// perhaps the iterators at which that was found.
using Parts = SmallVector<Value *, 5>;

class Folder {
public:
  Folder(Values &V, Memory &Mem, unsigned Index);

  void add(Instance &Of, const Point &P);
  /// Folds the partial result at \p Address, whose parts lie \p Stride apart.
  void join(Value *Address, int64_t Stride);
  void save(Value *Address, int64_t Stride);
  void commit(const Kernel &K);

private:
  Parts load();
  void join(const Parts &Other);
  Value *joined(Value *X, Value *Y);
  Value *beats(const Parts &New, const Parts &Old);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  unsigned Index;
  const Statement &Stmt;
  std::optional<Reduction> Sum;
  std::optional<Extremum> Best;
  SmallVector<AllocaInst *, 5> Slots;
};
} // namespace

static size_t partsOf(const Statement &Stmt) {
  std::optional<Extremum> Best = extremumOf(Stmt);
  return 2 + (Best && Best->Wins ? Stmt.depth() : 0);
}

int64_t bytesForFolds(const Scop &S, const Kernel &K) {
  int64_t Count = 1;
  for (unsigned Stmt : K.Folds)
    Count += MaxFoldingBlocks * int64_t(partsOf(S.Statements[Stmt]));
  return Count * PartBytes;
}

Folder::Folder(Values &V, Memory &Mem, unsigned Index)
    : V(V), B(V.B), Mem(Mem), Index(Index), Stmt(V.S.Statements[Index]),
      Sum(reductionOf(Stmt)), Best(extremumOf(Stmt)) {
  Parts Empty(partsOf(Stmt), B.index(0));
  Empty[1] = Sum ? Sum->Identity : Constant::getNullValue(Stmt.Write.Ty);
  for (Value *Part : Empty)
    B.CreateStore(Part, Slots.emplace_back(B.slot(Part->getType())));
}

Parts Folder::load() {
  return Parts(map_range(Slots, [&](AllocaInst *Slot) {
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  }));
}

Value *Folder::joined(Value *X, Value *Y) {
  if (Sum && Sum->Opcode)
    return B.CreateBinOp(Instruction::BinaryOps(Sum->Opcode), X, Y);
  return B.CreateBinaryIntrinsic(
      cast<IntrinsicInst>(Stmt.Nodes[Stmt.Value].Operation)->getIntrinsicID(),
      X, Y);
}

Value *Folder::beats(const Parts &New, const Parts &Old) {
  CmpInst::Predicate Wins = Best.value().Wins.value();
  bool LaterWins = CmpInst::isNonStrictPredicate(Wins);
  Value *Precedes = B.getFalse();
  for (auto [X, Y] : reverse(drop_begin(zip(New, Old), 2)))
    Precedes =
        B.pick(B.CreateICmpEQ(X, Y), Precedes,
               LaterWins ? B.CreateICmpSGT(X, Y) : B.CreateICmpSLT(X, Y));
  Value *IsEqual = B.CreateCmp(CmpInst::isFPPredicate(Wins) ? CmpInst::FCMP_OEQ
                                                            : CmpInst::ICMP_EQ,
                               New[1], Old[1]);
  return B.pick(IsEqual, Precedes, B.CreateCmp(Wins, New[1], Old[1]));
}

void Folder::join(const Parts &Other) {
  Parts Own = load();
  Value *Takes = B.CreateIsNull(Own[0]);
  if (Best && Best->Wins)
    Takes = B.either(Takes, beats(Other, Own));
  else
    Own[1] = B.pick(B.CreateIsNull(Other[0]), Own[1], joined(Own[1], Other[1]));
  Takes = B.both(B.CreateIsNotNull(Other[0]), Takes);
  for (auto [Slot, New, Old] : zip(Slots, Other, Own))
    B.CreateStore(B.pick(Takes, New, Old), Slot);
}

void Folder::add(Instance &Of, const Point &P) {
  bool IsTested = Stmt.Guard && !(Best && Best->IsGuarded);
  B.branch(IsTested ? Of.evaluate(Stmt.Guard.value()) : B.getTrue(), [&] {
    if (Best) {
      Value *Term = Of.evaluate(Best->Term);
      // No comparison lets a NaN win.
      Value *Counts = Best->Wins && Term->getType()->isFloatingPointTy()
                          ? B.CreateFCmpORD(Term, Term)
                          : B.getTrue();
      Parts New = {B.CreateZExt(Counts, B.getInt64Ty()), Term};
      New.append(P.At.begin(), P.At.begin() + (Slots.size() - 2));
      return join(New);
    }
    for (auto [Id, N] : enumerate(Stmt.Nodes))
      if (N.K == Node::Read && Stmt.Reads[N.Id].ArrayId == Stmt.Write.ArrayId)
        Of.assume(Id, B.CreateLoad(Stmt.Write.Ty, Slots[1]));
    B.CreateStore(Of.evaluate(Stmt.Value), Slots[1]);
    B.CreateStore(B.index(1), Slots[0]);
  });
}

void Folder::join(Value *Address, int64_t Stride) {
  Parts Other;
  for (auto [Part, Slot] : enumerate(Slots))
    Other.push_back(
        B.CreateLoad(Slot->getAllocatedType(),
                     B.CreatePtrAdd(Address, B.index(int64_t(Part) * Stride))));
  join(Other);
}

void Folder::save(Value *Address, int64_t Stride) {
  for (auto [Part, Held] : enumerate(load()))
    B.CreateStore(Held,
                  B.CreatePtrAdd(Address, B.index(int64_t(Part) * Stride)));
}

void Folder::commit(const Kernel &K) {
  Parts All = load();
  B.branch(B.CreateIsNotNull(All[0]), [&] {
    // Any instance has the cell.
    isl::set Own = instancesWithin(V.S, *ScheduleNode::leaf(Index), K.host());
    Point P{nullptr, Iterators(Stmt.depth(), B.index(0))};
    for (unsigned Dim : seq(Stmt.depth()))
      if (iteratorsOf(Stmt.Write, Stmt.depth()) >> Dim & 1)
        P.At[Dim] = V.function(lowestOf(Own, Dim).coalesce());
    Instance Last(V, Mem, Stmt, P);
    if (!Best)
      return Last.store(Stmt.Write, joined(Last.load(Stmt.Write), All[1]));
    Last.assume(Best->Term, All[1]);
    if (Stmt.Guard && !Best->IsGuarded)
      Last.assume(*Stmt.Guard, B.getTrue());
    Last.run();
  });
}

/// Leaves the block's result to its first thread.
static void foldBlock(CodeBuilder &B, Folder &Each, Value *Shared,
                      Value *Thread, int64_t Threads) {
  Value *Own = B.CreatePtrAdd(Shared, B.times(Thread, PartBytes));
  for (int64_t Half = Threads / 2; Half; Half /= 2) {
    Value *Rank = B.floorDiv(Thread, Half);
    B.branch(B.CreateICmpEQ(Rank, B.index(1)),
             [&] { Each.save(Own, Threads * PartBytes); });
    barrier(B);
    B.branch(B.CreateIsNull(Rank), [&] {
      Each.join(B.CreatePtrAdd(Own, B.index(Half * PartBytes)),
                Threads * PartBytes);
    });
  }
  barrier(B);
}

void emitFolds(Values &V, Memory &Mem, const Kernel &K, Value *Partials,
               Value *IsFinal, CodeBuilder::Body Loops) {
  CodeBuilder &B = V.B;
  const int64_t Threads = K.Width * K.Height,
                Stride = MaxFoldingBlocks * PartBytes;
  std::deque<Folder> Folders;
  // The number of blocks comes first.
  SmallVector<int64_t> Starts = {PartBytes};
  size_t MostParts = 0;
  for (unsigned Index : K.Folds) {
    const Statement &Stmt = V.S.Statements[Index];
    Mem.Replaced[Index] = [Each = &Folders.emplace_back(V, Mem, Index)](
                              Instance &Of, const Point &P) {
      Each->add(Of, P);
    };
    Starts.push_back(Starts.back() + Stride * int64_t(partsOf(Stmt)));
    MostParts = std::max(MostParts, partsOf(Stmt));
  }
  auto ResultOf = [&](Value *Block, int64_t Start) {
    return B.CreatePtrAdd(Partials, B.plus(B.times(Block, PartBytes), Start));
  };
  Value *Thread =
      B.plus(B.times(threadIndex(B, GridY), K.Width), threadIndex(B, GridX));
  B.branch(
      IsFinal,
      [&] {
        Value *Blocks = B.CreateLoad(B.getInt64Ty(), Partials);
        B.coldLoop(Thread, B.plus(Blocks, -1), Threads, [&](Value *Block) {
          for (auto [Each, Start] : zip(Folders, Starts))
            Each.join(ResultOf(Block, Start), Stride);
        });
      },
      Loops);
  Mem.Replaced.clear();

  Value *Shared =
      sharedArray(B.module(), B.getInt64Ty(), int64_t(MostParts) * Threads);
  for (Folder &Each : Folders)
    foldBlock(B, Each, Shared, Thread, Threads);
  auto Commit = [&] {
    for (Folder &Each : Folders)
      Each.commit(K);
  };
  auto Save = [&] {
    Value *Block = B.index(0), *Blocks = B.index(1);
    for (GridAxis Along : {GridX, GridY, GridZ}) {
      Block = B.plus(Block, B.times(blockIndex(B, Along), Blocks));
      Blocks = B.times(blockCount(B, Along), Blocks);
    }
    B.branch(B.CreateIsNull(Block), [&] { B.CreateStore(Blocks, Partials); });
    for (auto [Each, Start] : zip(Folders, Starts))
      Each.save(ResultOf(Block, Start), Stride);
  };
  B.branch(B.CreateIsNull(Thread), [&] { B.branch(IsFinal, Commit, Save); });
}

} // namespace polyloom
