#include "StageSpans.h"

#include "Allocations.h"
#include "Assignments.h"
#include "Pointers.h"
#include "Routines.h"
#include "polyloom/Model/Placement.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <set>

using namespace llvm;

namespace polyloom {

/// The most loops and instructions in a span, and the most allocations that are
/// looked at in a function.
constexpr size_t MaxSpanLoops = 128, MaxSpanInstructions = 4000,
                 MaxSpanObjects = 64;

bool isSpan(const Loop &L) { return getBooleanLoopAttribute(&L, SpanLoop); }

namespace {
using Members = SmallVector<Instruction *>;

/// From First up to, but not including, End.
struct Span {
  Instruction *First, *End;
};

/// An allocation whose address stays in the function.
struct Object {
  Members All;
  bool IsStage;
};

class SpanFinder {
public:
  explicit SpanFinder(Function &F) : DT(F), LI(DT) {
    append_range(Blocks, ReversePostOrderTraversal<Function *>(&F));
  }
  SmallVector<Span> run();

private:
  std::optional<Span> spanOf(ArrayRef<Instruction *> All, const Loop *Around);
  void findAmong(ArrayRef<Object> Objects, const Loop *Around,
                 SmallVectorImpl<Span> &Spans);

  DominatorTree DT;
  LoopInfo LI;
  SmallVector<BasicBlock *> Blocks;
};
} // namespace

static std::optional<Object> objectOf(const Instruction &I,
                                      const LoopInfo &LI) {
  const auto *Slot = dyn_cast<AllocaInst>(&I);
  if (!isAllocation(I) || (Slot && Slot->isStaticAlloca()))
    return std::nullopt;
  Pointers Into(I, [](const Instruction &User) {
    return !isFailureBlock(User.getParent());
  });
  if (Into.Escapes)
    return std::nullopt;
  Object New{};
  const Loop *Around = LI.getLoopFor(I.getParent());
  SmallPtrSet<const Loop *, 4> Nests;
  bool IsCopied = false;
  for (const Value *V : concat<const Value *const>(
           Into.All, to_vector_of<const Value *>(Into.Uses))) {
    New.All.push_back(const_cast<Instruction *>(cast<Instruction>(V)));
    const Loop *L = LI.getLoopFor(New.All.back()->getParent());
    while (L && L->getParentLoop() != Around)
      L = L->getParentLoop();
    if (L && isa<LoadInst, StoreInst>(V))
      Nests.insert(L);
    else
      IsCopied |= isa<MemTransferInst>(V);
  }
  // Inside a loop, a single row is scratch.
  New.IsStage =
      Nests.size() + IsCopied > 1 &&
      (!Around || any_of(Nests, [](auto *L) { return !L->isInnermost(); }));
  return New;
}

bool mayHaveSpan(const Function &F, const LoopInfo &LI) {
  return !LI.empty() && any_of(instructions(F), [&](const Instruction &I) {
    std::optional<Object> Found = objectOf(I, LI);
    return (Found && Found->IsStage) || isAssignment(I);
  });
}

/// The least stretch with one way in and one way out that has \p All, if
/// nothing in it is beyond a model.
std::optional<Span> SpanFinder::spanOf(ArrayRef<Instruction *> All,
                                       const Loop *Around) {
  Instruction *First = All[0];
  for (Instruction *I : All)
    First = DT.findNearestCommonDominator(First, I);
  if (LI.getLoopFor(First->getParent()) != Around || isa<PHINode>(First))
    return std::nullopt;
  SmallPtrSet<const Instruction *, 32> Left(All.begin(), All.end());
  SmallPtrSet<const BasicBlock *, 8> Pending = {First->getParent()};
  size_t Loops = 0, Size = 0;
  for (BasicBlock *BB :
       make_range(find(Blocks, First->getParent()), Blocks.end())) {
    if (!Pending.erase(BB))
      continue;
    Loops += LI.isLoopHeader(BB);
    if (!DT.dominates(First->getParent(), BB) ||
        (Around && !Around->contains(BB)) || Loops > MaxSpanLoops)
      return std::nullopt;
    bool AllPass = Pending.empty() && LI.getLoopFor(BB) == Around;
    for (Instruction &I : make_range(
             BB == First->getParent() ? First->getIterator() : BB->begin(),
             BB->end())) {
      if (AllPass && Left.empty() && !isa<PHINode>(I))
        return Span{First, &I};
      Left.erase(&I);
      if (++Size > MaxSpanInstructions || (!managesMemory(I) && screen(I)))
        return std::nullopt;
    }
    for (BasicBlock *Next : successors(BB))
      if (Around && Next == Around->getHeader())
        return std::nullopt;
      else if (!DT.dominates(Next, BB) && !isFailureBlock(Next))
        Pending.insert(Next);
  }
  return std::nullopt;
}

/// Each span takes as many of \p Objects as it can.
void SpanFinder::findAmong(ArrayRef<Object> Objects, const Loop *Around,
                           SmallVectorImpl<Span> &Spans) {
  Members All;
  std::optional<Span> Open;
  bool HasStage = false;
  auto Close = [&] {
    if (Open && HasStage &&
        (Spans.empty() || Spans.back().End == Open->First ||
         DT.dominates(Spans.back().End, Open->First) ||
         !DT.dominates(Spans.back().First, Open->First)))
      Spans.push_back(*Open);
  };
  for (const Object &Each : Objects) {
    All.append(Each.All);
    std::optional<Span> Wider = spanOf(All, Around);
    if (!Wider) {
      Close();
      HasStage = false;
      All = Each.All;
      Wider = spanOf(All, Around);
    }
    Open = Wider;
    if (!Open)
      All.clear();
    HasStage |= Open && Each.IsStage;
  }
  Close();
}

SmallVector<Span> SpanFinder::run() {
  MapVector<const Loop *, std::vector<Object>> Levels;
  size_t Count = 0;
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB)
      if (std::optional<Object> Found =
              Count < MaxSpanObjects ? objectOf(I, LI) : std::nullopt) {
        Levels[LI.getLoopFor(BB)].push_back(*Found);
        ++Count;
      }
  SmallVector<Span> Spans;
  for (const auto &[Around, Objects] : Levels) {
    SmallVector<Span> Own;
    if (any_of(Objects, std::mem_fn(&Object::IsStage)))
      findAmong(Objects, Around, Own);
    Spans.append(Own);
  }
  return Spans;
}

static void wrap(const Span &S) {
  BasicBlock *Before = S.First->getParent();
  // The variables of a fixed size must stay in the first block.
  if (Before->isEntryBlock())
    for (Instruction &I : make_early_inc_range(
             make_range(S.First->getIterator(), Before->end())))
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
        Slot->moveBefore(*Before, Before->begin());
  BasicBlock *Header = Before->splitBasicBlock(S.First);
  BasicBlock *Latch = S.End->getParent()->splitBasicBlock(S.End);
  BasicBlock *After = Latch->splitBasicBlock(S.End);
  IRBuilder<> B(Header, Header->begin());
  PHINode *Round = B.CreatePHI(B.getInt64Ty(), 2);
  Latch->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Latch);
  B.SetCurrentDebugLocation(S.First->getDebugLoc());
  Value *Next = B.CreateAdd(Round, B.getInt64(1), "", true, true);
  Round->addIncoming(B.getInt64(0), Before);
  Round->addIncoming(Next, Latch);
  LLVMContext &Context = B.getContext();
  MDNode *Id = MDNode::getDistinct(
      Context,
      {nullptr, MDNode::get(Context, MDString::get(Context, SpanLoop))});
  Id->replaceOperandWith(0, Id);
  B.CreateCondBr(B.CreateICmpEQ(Next, B.getInt64(1)), After, Header)
      ->setMetadata(LLVMContext::MD_loop, Id);
}

bool wrapSpans(Function &F) {
  if (none_of(instructions(F), [](const Instruction &I) {
        return isa<CallBase>(I) && isAllocation(I);
      }))
    return false;
  SmallVector<Span> Spans = SpanFinder(F).run();
  for_each(Spans, wrap);
  return !Spans.empty();
}

void wrapCalls(Function &F, const Options &Opts) {
  for (auto [First, Last] : runsOfCallsIn(F, Opts))
    wrap({First, Last->getNextNode()});
}

void unwrapSpans(Function &F) {
  for (BasicBlock &BB : F) {
    Instruction *Branch = BB.getTerminator();
    MDNode *Id = Branch->getMetadata(LLVMContext::MD_loop);
    if (!Id || !findOptionMDForLoopID(Id, SpanLoop))
      continue;
    Branch->getSuccessor(1)->removePredecessor(&BB);
    BranchInst::Create(Branch->getSuccessor(0), Branch->getIterator());
    Branch->eraseFromParent();
  }
}

/// Takes out the loop \p Loop, whose iterator is zero.
static void dropLoop(Scop &S, unsigned Loop, unsigned Dim) {
  std::set<unsigned> Inside;
  for (Statement &Stmt : S.Statements) {
    if (Stmt.depth() <= Dim || Stmt.Loops[Dim] != Loop)
      continue;
    Stmt.Loops.erase(Stmt.Loops.begin() + Dim);
    isl::space Space = setSpace(S.ctx(), Stmt.depth());
    SmallVector<isl::aff> Old;
    for (unsigned Each = 0; Each < Stmt.depth(); ++Each)
      Old.push_back(dimensionOn(Space, Each));
    Old.insert(Old.begin() + Dim, constantOn(Space, 0));
    Stmt.substitute(tupleOf(Space, Old));
    for (Access &A : Stmt.accesses())
      if (S.Arrays[A.ArrayId].Depth > Dim) {
        A.Subscripts.erase(A.Subscripts.begin() + Dim);
        Inside.insert(A.ArrayId);
      }
  }
  for (unsigned Id : Inside)
    --S.Arrays[Id].Depth;
}

void dropSpanLoops(Scop &S, const Region &R) {
  S.IsSpan = isSpan(*R.loops()[0]);
  for (unsigned Index : reverse(seq(R.loops().size())))
    if (const Loop *L = R.loops()[Index]; isSpan(*L))
      dropLoop(S, Index, R.depthOf(L) - 1);
}

} // namespace polyloom
