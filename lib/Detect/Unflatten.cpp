#include "Unflatten.h"

#include "Digits.h"
#include "Rounding.h"
#include "Routines.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Model/Worksharing.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace polyloom {

/// A property of a loop, and the mark of a branch between boxes and a flat
/// loop.
constexpr const char *FlatDivisions = "polyloom.divisions",
                     *ForkMark = "polyloom.fork";
/// Without loops in its body, a flat loop with fewer iterations, or with
/// shorter rows, is done before the boxes have paid for themselves.
constexpr int64_t LeastFlatCount = 16, LeastFlatRow = 4;
/// No loop of more instructions is copied.
constexpr size_t MaxFlatSize = 4000;

bool holdsBoxes(const Loop &L) {
  return getBooleanLoopAttribute(&L, BoxLoop) ||
         any_of(L, [](const Loop *Inner) { return holdsBoxes(*Inner); });
}

unsigned divisionsOfFlat(const Loop &L) {
  return getIntLoopAttribute(&L, FlatDivisions);
}

namespace {

class BoxBuilder {
public:
  /// \p BackEdges is that of \p Flat, and known in its preheader.
  BoxBuilder(Loop &Flat, const Digits &Parts, Value *BackEdges)
      : Flat(Flat), Parts(Parts), BackEdges(BackEdges),
        Latch(Flat.getLoopLatch()), Before(Flat.getLoopPreheader()),
        B(Before->getTerminator()) {}
  /// Leaves the analyses of the function stale.
  void run();

private:
  Value *emit(const Polynomial &P);
  Value *checkPremises();
  BasicBlock *openLoop();
  void closeLoop(BasicBlock *Header, Value *Again, Metadata *Property,
                 bool IsInnermost = false);
  void measureBox(Value *At, Value *Left);
  Value *valueOf(const Digits::Run &Run);
  void copyBody();
  Value *copyOf(Value *V) {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : V;
  }
  Metadata *property(StringRef Name, unsigned Number);

  Loop &Flat;
  const Digits &Parts;
  Value *BackEdges;
  BasicBlock *Latch, *Before;
  IRBuilder<> B;
  DenseMap<unsigned, Value *> Atoms;
  Value *Start = nullptr, *Total = nullptr;
  /// For each digit. The first has no radix.
  SmallVector<Value *> Radices, Firsts, Counts, Values;
  /// The PHIs of the flat loop that are not counters, with their values so far.
  MapVector<PHINode *, Value *> Carried;
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
};

} // namespace

Value *BoxBuilder::emit(const Polynomial &P) {
  Value *Sum = nullptr;
  for (const auto &[M, C] : P) {
    Value *Term = C == 1 && !M.empty() ? nullptr : B.getInt64(C);
    for (unsigned Id : M) {
      Value *&Atom = Atoms[Id];
      if (!Atom)
        Atom = B.CreateSExt(B.CreateFreeze(Parts.Atoms[Id]), B.getInt64Ty());
      Term = Term ? B.CreateMul(Atom, Term) : Atom;
    }
    Sum = Sum ? B.CreateAdd(Term, Sum) : Term;
  }
  return Sum ? Sum : B.getInt64(0);
}

Value *BoxBuilder::checkPremises() {
  SmallVector<Value *> Tests;
  auto Within = [&](Value *V, int64_t Least) {
    Tests.push_back(B.CreateICmpULT(B.CreateSub(V, B.getInt64(Least)),
                                    B.getInt64(Digits::Limit - Least)));
    return V;
  };
  for (const auto &[V, P] : Parts.Premises)
    if (!isa<ConstantInt>(V) && !is_contained(Parts.Atoms, V))
      Tests.push_back(B.CreateICmpEQ(B.CreateSExt(V, B.getInt64Ty()), emit(P)));
  bool IsLight = Flat.isInnermost();
  Start = Within(emit(Parts.Start), 0);
  Total = B.CreateAdd(B.CreateZExt(B.CreateFreeze(BackEdges), B.getInt64Ty()),
                      B.getInt64(1));
  Within(B.CreateAdd(Start, Within(Total, IsLight ? LeastFlatCount : 1)), 0);
  Radices.push_back(nullptr);
  Value *Product = nullptr;
  for (const Polynomial &P : Parts.Radices) {
    bool IsRow = IsLight && &P == &Parts.Radices.back();
    Value *Radix = Within(emit(P), IsRow ? LeastFlatRow : 1);
    Radices.push_back(Radix);
    Product = Product ? Within(B.CreateMul(Product, Radix), 1) : Radix;
  }
  return B.CreateFreeze(B.CreateAnd(Tests));
}

Metadata *BoxBuilder::property(StringRef Name, unsigned Number) {
  return MDNode::get(B.getContext(),
                     {MDString::get(B.getContext(), Name),
                      ConstantAsMetadata::get(B.getInt32(Number))});
}

/// Its header has a PHI for each carried value, in their order.
BasicBlock *BoxBuilder::openLoop() {
  BasicBlock *From = B.GetInsertBlock();
  BasicBlock *Header = Blocks.emplace_back(
      BasicBlock::Create(B.getContext(), "box", From->getParent()));
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  for (auto &[Phi, Now] : Carried) {
    PHINode *Next = B.CreatePHI(Phi->getType(), 2, Phi->getName());
    Next->addIncoming(std::exchange(Now, Next), From);
  }
  return Header;
}

void BoxBuilder::closeLoop(BasicBlock *Header, Value *Again, Metadata *Property,
                           bool IsInnermost) {
  for (auto [Entry, Phi] : zip_first(Carried, Header->phis()))
    Phi.addIncoming(Entry.second, B.GetInsertBlock());
  SmallVector<Metadata *> Id = {nullptr};
  if (MDNode *Old = Flat.getLoopID())
    for (Metadata *Part : drop_begin(Old->operands()))
      if (IsInnermost || isa<DILocation>(Part))
        Id.push_back(Part);
  if (Property)
    Id.push_back(Property);
  MDNode *Node = MDNode::getDistinct(B.getContext(), Id);
  Node->replaceOperandWith(0, Node);
  BasicBlock *After =
      BasicBlock::Create(B.getContext(), "box.end", Header->getParent());
  B.CreateCondBr(Again, Header, After)->setMetadata(LLVMContext::MD_loop, Node);
  B.SetInsertPoint(After);
}

/// The largest box that begins where the counter is \p At and has at most
/// \p Left iterations.
void BoxBuilder::measureBox(Value *At, Value *Left) {
  Firsts.resize(Radices.size());
  Counts.resize(Radices.size());
  // Whether the box has all values of the digits so far.
  Value *Whole = B.getTrue();
  for (size_t Digit = Radices.size(); Digit-- > 0;) {
    Value *First = At, *Count = Left, *Radix = nullptr;
    if (Digit) {
      Radix = B.CreateTrunc(Radices[Digit], B.getInt32Ty());
      First = B.CreateURem(At, Radix);
      Count = B.CreateBinaryIntrinsic(Intrinsic::umin, Left,
                                      B.CreateSub(Radix, First));
      At = B.CreateUDiv(At, Radix);
      Left = B.CreateUDiv(Left, Radix);
    }
    Firsts[Digit] = First;
    Counts[Digit] = B.CreateSelect(Whole, Count, B.getInt32(1));
    if (Digit)
      Whole = B.CreateAnd(Whole, B.CreateICmpEQ(Count, Radix));
  }
}

Value *BoxBuilder::valueOf(const Digits::Run &Run) {
  Value *Number = Values[Run.First];
  for (unsigned Digit = Run.First + 1; Digit < Run.Padded; ++Digit) {
    Number = B.CreateNSWMul(Number, Radices[Digit]);
    if (Digit < Run.End)
      Number = B.CreateNSWAdd(Number, Values[Digit]);
  }
  return Number;
}

/// Appends the body of the flat loop, with the digits in place of its counters.
void BoxBuilder::copyBody() {
  SmallVector<BasicBlock *> Body;
  for (BasicBlock *BB : Flat.blocks())
    Copies[BB] =
        Body.emplace_back(CloneBasicBlock(BB, Copies, "", BB->getParent()));
  remapInstructionsInBlocks(Body, Copies);
  unsigned All = Values.size();
  auto Replace = [&](Instruction *Old, Value *New) {
    auto *Copy = cast<Instruction>(Copies[Old]);
    Copy->replaceAllUsesWith(New);
    Copy->eraseFromParent();
  };
  for (PHINode &Phi : Flat.getHeader()->phis()) {
    if (Value *Now = Carried.lookup(&Phi)) {
      Replace(&Phi, Now);
    } else if (!Parts.Runs.contains(&Phi)) {
      Value *First = Phi.getIncomingValueForBlock(Before);
      Value *Way = B.CreateMul(B.CreateSub(valueOf({0, All, All}), Start),
                               B.getInt64(constantStepOf(Phi, Flat).value()));
      Replace(&Phi,
              Phi.getType()->isPointerTy()
                  ? B.CreatePtrAdd(First, Way)
                  : B.CreateAdd(First, B.CreateTrunc(Way, Phi.getType())));
    }
  }
  for (const auto &[I, Run] : Parts.Runs)
    Replace(I, B.CreateTrunc(valueOf(Run), I->getType(), "", true, true));
  B.CreateBr(Body[0]);
  Blocks.append(Body);

  auto *End = cast<BasicBlock>(Copies[Latch]);
  End->getTerminator()->eraseFromParent();
  B.SetInsertPoint(End);
  for (auto &[Phi, Now] : Carried)
    Now = copyOf(Phi->getIncomingValueForBlock(Latch));
}

void BoxBuilder::run() {
  B.SetCurrentDebugLocation(Latch->getTerminator()->getDebugLoc());
  Value *Fits = checkPremises();
  BasicBlock *Entry =
      BasicBlock::Create(B.getContext(), "boxes", Before->getParent());
  B.CreateCondBr(Fits, Entry, Flat.getHeader())
      ->setMetadata(ForkMark, MDNode::get(B.getContext(), {}));
  Before->back().eraseFromParent();
  for (PHINode &Phi : Flat.getHeader()->phis())
    if (!constantStepOf(Phi, Flat))
      Carried[&Phi] = Phi.getIncomingValueForBlock(Before);

  B.SetInsertPoint(Entry);
  Value *Begin = B.CreateTrunc(Start, B.getInt32Ty());
  Value *End = B.CreateAdd(Begin, B.CreateTrunc(Total, B.getInt32Ty()));
  BasicBlock *Boxes = openLoop();
  PHINode *At = B.CreatePHI(B.getInt32Ty(), 2);
  At->addIncoming(Begin, Entry);
  measureBox(At, B.CreateSub(End, At));
  Value *Size = B.getInt32(1);
  for (auto [First, Count] : zip(Firsts, Counts)) {
    Size = B.CreateMul(Count, Size);
    First = B.CreateSExt(First, B.getInt64Ty());
    Count = B.CreateSExt(Count, B.getInt64Ty());
  }

  SmallVector<PHINode *> Iterators;
  for (Value *First : Firsts) {
    BasicBlock *From = B.GetInsertBlock();
    openLoop();
    PHINode *Iterator = Iterators.emplace_back(B.CreatePHI(B.getInt64Ty(), 2));
    Iterator->addIncoming(B.getInt64(0), From);
    Values.push_back(B.CreateNSWAdd(First, Iterator));
  }
  copyBody();
  for (auto [Iterator, Count] : reverse(zip(Iterators, Counts))) {
    Value *Next = B.CreateAdd(Iterator, B.getInt64(1), "", true, true);
    Iterator->addIncoming(Next, B.GetInsertBlock());
    bool IsInnermost = Iterator == Iterators.back();
    closeLoop(Iterator->getParent(), B.CreateICmpNE(Next, Count),
              IsInnermost ? property(FlatDivisions, Parts.Radices.size())
                          : nullptr,
              IsInnermost);
  }
  Value *Next = B.CreateAdd(At, Size);
  At->addIncoming(Next, B.GetInsertBlock());
  closeLoop(Boxes, B.CreateICmpNE(Next, End), property(BoxLoop, 1));

  SmallVector<Loop::Edge> Exits;
  Flat.getExitEdges(Exits);
  for (auto [From, To] : Exits) {
    if (From == Latch)
      B.CreateBr(To);
    for (PHINode &Phi : To->phis())
      Phi.addIncoming(copyOf(Phi.getIncomingValueForBlock(From)),
                      From == Latch ? B.GetInsertBlock()
                                    : cast<BasicBlock>(Copies[From]));
  }
  for (Loop *L : Flat.getLoopsInPreorder())
    addStringMetadataToLoop(L, VisitedLoop, 1);
  for (BasicBlock *BB : reverse(Blocks))
    for (Instruction &I : make_early_inc_range(reverse(*BB)))
      if (isInstructionTriviallyDead(&I))
        I.eraseFromParent();
  MergeBlockIntoPredecessor(cast<BasicBlock>(Copies[Flat.getHeader()]));
}

/// The end of a chunk is loaded again after each store that may be an integer.
static bool hoistChunkBounds(Loop &L) {
  bool Changed = false;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : make_early_inc_range(*BB)) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load || !isChunkBound(*Load->getPointerOperand()) ||
          any_of(Load->getPointerOperand()->users(), [&](User *U) {
            return !isa<LoadInst>(U) && L.contains(cast<Instruction>(U));
          }))
        continue;
      Load->moveBefore(*L.getLoopPreheader(),
                       L.getLoopPreheader()->getTerminator()->getIterator());
      Changed = true;
    }
  return Changed;
}

/// Whether \p L is plain enough, and gives the same bits as other loops would.
static bool mayUnflatten(Loop &L, FunctionAnalysisManager &FAM,
                         const Options &Opts) {
  Function &F = *L.getHeader()->getParent();
  size_t Size = 0;
  for (BasicBlock *BB : L.blocks())
    Size += BB->size();
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  if (Size > MaxFlatSize || !L.isSafeToClone() ||
      (screen(L, /*WithEffects=*/true) &&
       none_of(routineCallsIn(LI, Opts),
               [&](CallBase *Call) { return L.contains(Call); })))
    return false;
  try {
    Region R(&L, {}, LI, FAM.getResult<DominatorTreeAnalysis>(F),
             /*WithDataExits=*/true);
    checkRounding(R, FAM, Opts);
    return R.exit()->getSinglePredecessor() == L.getLoopLatch();
  } catch (const Refusal &) {
    return false;
  } catch (const Failure &) {
    return false;
  }
}

/// Whether a loop with \p BackEdges is only as long as one row.
static bool isOneRow(const Digits &Parts, const SCEV *BackEdges,
                     ScalarEvolution &SE) {
  Type *Low = Type::getInt32Ty(SE.getContext());
  const SCEV *Row = SE.getMinusOne(Low);
  for (const auto &[M, C] : Parts.Radices.back()) {
    const SCEV *Term = SE.getConstant(Low, uint32_t(C));
    for (unsigned Id : M)
      Term = SE.getMulExpr(
          Term, SE.getTruncateOrSignExtend(SE.getSCEV(Parts.Atoms[Id]), Low));
    Row = SE.getAddExpr(Row, Term);
  }
  return Row == SE.getTruncateOrZeroExtend(BackEdges, Low);
}

namespace {
struct FlatLoop {
  Loop *L;
  Digits Parts;
  Value *BackEdges;
};
} // namespace

/// The outermost flat loops among \p Loops and inside them.
static void findFlatLoops(ArrayRef<Loop *> Loops, FunctionAnalysisManager &FAM,
                          const Options &Opts, std::vector<FlatLoop> &Found) {
  for (Loop *L : Loops) {
    if (getBooleanLoopAttribute(L, VisitedLoop) ||
        getBooleanLoopAttribute(L, BoxLoop))
      continue;
    if (std::optional<Digits> Parts = digitsOf(*L);
        Parts && mayUnflatten(*L, FAM, Opts)) {
      auto &SE =
          FAM.getResult<ScalarEvolutionAnalysis>(*L->getHeader()->getParent());
      if (hoistChunkBounds(*L))
        SE.forgetAllLoops();
      const SCEV *Count = SE.getExitCount(L, L->getLoopLatch());
      Instruction *Entry = L->getLoopPreheader()->getTerminator();
      SCEVExpander Expander = expanderOf(SE, "flat");
      if (!isa<SCEVCouldNotCompute>(Count) &&
          Count->getType()->getScalarSizeInBits() <= 64 &&
          !(L->isInnermost() && isOneRow(*Parts, Count, SE)) &&
          Expander.isSafeToExpandAt(Count, Entry)) {
        Found.push_back(
            {L, *Parts, Expander.expandCodeFor(Count, nullptr, Entry)});
        continue;
      }
    }
    findFlatLoops(L->getSubLoops(), FAM, Opts, Found);
  }
}

bool unflattenLoops(Function &F, FunctionAnalysisManager &FAM,
                    const Options &Opts) {
  std::vector<FlatLoop> Found;
  if (!Opts.keepsLoops())
    findFlatLoops(FAM.getResult<LoopAnalysis>(F).getTopLevelLoops(), FAM, Opts,
                  Found);
  if (Found.empty())
    return false;
  for (FlatLoop &Each : Found)
    BoxBuilder(*Each.L, Each.Parts, Each.BackEdges).run();
  FAM.clear(F, F.getName());
  return true;
}

/// The old loops of a box run where exceptions trap. In vectors they would also
/// compute what a condition skips, which the flat loop does not.
static void keepConditions(BasicBlock &Latch) {
  Instruction *End = Latch.getTerminator();
  MDNode *Id = End->getMetadata(LLVMContext::MD_loop);
  if (!findOptionMDForLoopID(Id, FlatDivisions) ||
      (is_contained(successors(End), &Latch) &&
       none_of(Latch, IsaPred<SelectInst>)))
    return;
  LLVMContext &Context = Latch.getContext();
  Metadata *Parts[] = {
      MDString::get(Context, "llvm.loop.isvectorized"),
      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), 1))};
  End->setMetadata(LLVMContext::MD_loop,
                   makePostTransformationMetadata(Context, Id, {},
                                                  MDNode::get(Context, Parts)));
}

void dropUnusedBoxes(Function &F) {
  SmallVector<BranchInst *> Forks;
  for (BasicBlock &BB : F)
    if (BB.getTerminator()->hasMetadata(ForkMark))
      Forks.push_back(cast<BranchInst>(BB.getTerminator()));
  if (Forks.empty())
    return;
  DominatorTree DT(F);
  for (BranchInst *Fork : Forks) {
    Fork->setMetadata(ForkMark, nullptr);
    SmallVector<BasicBlock *> Boxes;
    DT.getDescendants(Fork->getSuccessor(0), Boxes);
    if (none_of(Boxes, [](BasicBlock *BB) {
          MDNode *Id = BB->getTerminator()->getMetadata(LLVMContext::MD_loop);
          return findOptionMDForLoopID(Id, VisitedLoop);
        }))
      Fork->setCondition(ConstantInt::getFalse(F.getContext()));
    for (BasicBlock *BB : Boxes)
      keepConditions(*BB);
  }
}

} // namespace polyloom
