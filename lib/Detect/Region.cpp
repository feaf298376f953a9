#include "Region.h"

#include "EarlyExits.h"
#include "Routines.h"
#include "Stages.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

BasicBlock *Region::exitOf(const Loop &L) {
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  // The code after the loop may itself end in exit() or the like.
  bool AllFail = all_of(Exits, isFailureBlock);
  if (Exits.size() > 1)
    erase_if(Exits, [&](BasicBlock *Exit) {
      return AllFail ? !is_contained(predecessors(Exit), L.getLoopLatch())
                     : isFailureBlock(Exit);
    });
  return Exits.size() == 1 ? Exits[0] : nullptr;
}

SmallVector<BasicBlock *, 2> Region::exitsOf(const Loop &L) const {
  SmallVector<BasicBlock *, 2> Exits(predecessors(exitOf(L)));
  sort(Exits, [&](BasicBlock *A, BasicBlock *B) {
    return Order.lookup(A) < Order.lookup(B);
  });
  return Exits;
}

void Region::addBlock(BasicBlock *BB) {
  Order[BB] = Blocks.size();
  Blocks.push_back(BB);
}

void Region::addLoop(Loop &L) {
  BasicBlock *Exit = exitOf(L);
  if (!L.isLoopSimplifyForm())
    throw Refusal{Refusal::IrregularControlFlow, locationOf(L),
                  "a jump into or out of a loop"};
  if (!Exit || any_of(predecessors(Exit), [&](BasicBlock *From) {
        return LI.getLoopFor(From) != &L ||
               (!DT.dominates(From, L.getLoopLatch()) && !mayEndOnData(L)) ||
               !isa<BranchInst>(From->getTerminator());
      }))
    throw Refusal{L.hasNoExitBlocks() ? Refusal::UncountableLoop
                                      : Refusal::DataDependentExit,
                  locationOf(L)};
  Loops.push_back(&L);
  size_t End = Blocks.size() + L.getNumBlocks();
  SmallVector<BasicBlock *> Ready = {L.getHeader()};
  while (!Ready.empty()) {
    BasicBlock *BB = Ready.pop_back_val();
    if (contains(BB))
      continue;
    SmallVector<BasicBlock *> Next(successors(BB));
    if (Loop *Inner = LI.getLoopFor(BB); Inner != &L) {
      addLoop(*Inner);
      Next = {exitOf(*Inner)};
    } else {
      addBlock(BB);
    }
    for (BasicBlock *To : reverse(Next))
      if (L.contains(To) && all_of(predecessors(To), [&](BasicBlock *From) {
            return contains(From) || DT.dominates(To, From);
          }))
        Ready.push_back(To);
  }
  if (Blocks.size() != End)
    throw Refusal{Refusal::IrregularControlFlow, locationOf(L),
                  "a jump into the middle of a loop"};
}

Region::Region(ArrayRef<Loop *> Nests,
               ArrayRef<SmallVector<BasicBlock *>> Paths, LoopInfo &LI,
               DominatorTree &DT, bool WithDataExits)
    : LI(LI), DT(DT), Around(Nests[0]->getParentLoop()) {
  if (WithDataExits && Nests.size() == 1)
    for (const Loop *L : Nests[0]->getLoopsInPreorder())
      if (polyloom::mayEndOnData(*L, *Nests[0]))
        Ending.insert(L);
  for (auto [Index, L] : enumerate(Nests)) {
    addLoop(*L);
    if (Index + 1 < Nests.size())
      for (BasicBlock *BB : Paths[Index])
        addBlock(BB);
  }
  addBlock(exitOf(*Nests.back()));

  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB)
      if (BB == exit() ? isa<PHINode>(I)
                       : !(isa<StoreInst>(I) && isCallBlock(*BB)) &&
                             !(isClearing(I) && loopOf(BB))) {
        Positions[&I] = Body.size();
        Body.push_back(&I);
      }
  Reach.assign(Blocks.size(), BitVector(Blocks.size()));
  for (unsigned Index = Blocks.size(); Index-- > 0;) {
    Reach[Index].set(Index);
    for (BasicBlock *To : successors(Blocks[Index]))
      if (Order.lookup(To) > Index)
        Reach[Index] |= Reach[Order.lookup(To)];
    // What follows a loop also follows all but its last iteration.
    if (Loop *L = loopOf(Blocks[Index]))
      Reach[Index] |= Reach[Order.lookup(exitOf(*L))];
  }
}

bool Region::defines(const Value *V) const { return Positions.count(V); }

Loop *Region::loopOf(const BasicBlock *BB) const {
  Loop *L = contains(BB) && BB != exit() ? LI.getLoopFor(BB) : nullptr;
  return L == Around ? nullptr : L;
}

Loop *Region::parentOf(const Loop *L) const {
  return L->getParentLoop() == Around ? nullptr : L->getParentLoop();
}

unsigned Region::depthOf(const Loop *L) const {
  return L ? L->getLoopDepth() - (Around ? Around->getLoopDepth() : 0) : 0;
}

bool Region::reaches(const BasicBlock *From, const BasicBlock *To) const {
  if (!contains(From) || !contains(To))
    return !contains(From);
  return Reach[Order.lookup(From)].test(Order.lookup(To));
}

std::string sourceNameOf(Value *V) {
  if (isa<Instruction, Argument>(V))
    for (DbgVariableRecord *Record : debugValuesOf(V))
      if (!Record->getVariable()->getName().empty() &&
          !Record->getExpression()->getNumElements())
        return Record->getVariable()->getName().str();
  StringRef Name = V->getName().split('.').first;
  if (const auto *Arg = dyn_cast<Argument>(V); Arg && Name.empty())
    return "arg" + std::to_string(Arg->getArgNo() + 1);
  return Name == "indvars" ? "" : Name.str();
}

} // namespace polyloom
