#include "polyloom/Emit/Addresses.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral AddressesMark = "polyloom-addresses";

namespace {
class AddressSettler {
public:
  AddressSettler(Loop &L, ScalarEvolution &SE,
                 SmallVectorImpl<WeakTrackingVH> &Replaced)
      : L(L), SE(SE), Before(L.getLoopPreheader()->getTerminator()),
        Replaced(Replaced) {}

  void settle(Use &Address);

private:
  /// The first address in some array, for each step.
  struct Walker {
    const SCEV *Address;
    Value *Start, *Current;
  };
  Value *initially(Value *V);
  Value *counter(Type *Ty);
  Value *offsetOf(const SCEV *Distance, Value *Start, const Walker &From);

  Loop &L;
  ScalarEvolution &SE;
  IRBuilder<> Before;
  SmallVectorImpl<WeakTrackingVH> &Replaced;
  DenseMap<Value *, Value *> Initial;
  DenseMap<Type *, PHINode *> Counters;
  DenseMap<std::pair<const SCEV *, const SCEV *>, Walker> Walkers;
  /// The distances to other rows. Arrays of one shape share them.
  SmallVector<std::pair<const SCEV *, Value *>> Offsets;
};
} // namespace

/// What \p V is in the first iteration, if that can be had before the loop.
Value *AddressSettler::initially(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(I); Phi && I->getParent() == L.getHeader())
    return Phi->getIncomingValueForBlock(L.getLoopPreheader());
  if (auto Known = Initial.find(I); Known != Initial.end())
    return Known->second;
  SmallVector<Value *> Operands;
  if (isa<PHINode>(I) || I->mayReadOrWriteMemory() || I->isIntDivRem() ||
      !isSafeToSpeculativelyExecute(I) ||
      any_of(I->operand_values(),
             [&](Value *X) { return !Operands.emplace_back(initially(X)); }))
    return Initial[I] = nullptr;
  Instruction *Copy = Before.Insert(I->clone());
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->dropPoisonGeneratingAnnotations();
  Replaced.push_back(Copy);
  Value *Simpler = simplifyInstruction(Copy, I->getDataLayout());
  return Initial[I] = Simpler ? Simpler : Copy;
}

Value *AddressSettler::counter(Type *Ty) {
  PHINode *&Counter = Counters[Ty];
  if (Counter)
    return Counter;
  Counter = PHINode::Create(Ty, 2, "counter", L.getHeader()->begin());
  Counter->addIncoming(ConstantInt::get(Ty, 0), L.getLoopPreheader());
  Counter->addIncoming(IRBuilder<>(L.getLoopLatch()->getTerminator())
                           .CreateAdd(Counter, ConstantInt::get(Ty, 1)),
                       L.getLoopLatch());
  return Counter;
}

Value *AddressSettler::offsetOf(const SCEV *Distance, Value *Start,
                                const Walker &From) {
  if (const auto *Fixed = dyn_cast<SCEVConstant>(Distance))
    return Fixed->getValue();
  for (auto [Known, Offset] : Offsets)
    if (std::optional<APInt> Rest =
            SE.computeConstantDifference(Distance, Known))
      return Before.CreateAdd(Offset, Before.getInt(*Rest));
  Value *To = Before.CreatePtrToInt(Start, Distance->getType());
  Value *Offset = Before.CreateFreeze(
      Before.CreateSub(To, Before.CreatePtrToInt(From.Start, To->getType())));
  return Offsets.emplace_back(Distance, Offset).second;
}

void AddressSettler::settle(Use &Address) {
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Address));
  const auto *Step = Walk && Walk->getLoop() == &L
                         ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE))
                         : nullptr;
  Value *Start = Step ? initially(Address) : nullptr;
  if (!Start)
    return;
  auto [Entry, IsNew] = Walkers.try_emplace({SE.getPointerBase(Walk), Step});
  Walker &First = Entry->second;
  if (IsNew) {
    Value *Count = counter(Step->getType());
    IRBuilder<> B(L.getHeader(), L.getHeader()->getFirstInsertionPt());
    Start = Before.CreateFreeze(Start);
    First = {Walk, Start,
             B.CreatePtrAdd(Start, B.CreateMul(Count, Step->getValue()))};
  }
  Replaced.push_back(Address.get());
  Value *Offset = offsetOf(SE.getMinusSCEV(Walk, First.Address), Start, First);
  Address = IRBuilder<>(cast<Instruction>(Address.getUser()))
                .CreatePtrAdd(First.Current, Offset);
}

static SmallVector<Use *> addressesIn(const Loop &L) {
  SmallVector<Use *> Addresses;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      for (Use &U : I.operands())
        if (isa<LoadInst, StoreInst, IntrinsicInst>(I) &&
            U->getType()->isPointerTy())
          Addresses.push_back(&U);
  return Addresses;
}

void noteAddresses(Function &F) { F.addFnAttr(AddressesMark); }

bool settleAddresses(Function &F, FunctionAnalysisManager &FAM) {
  // ThinLTO copies the mark to the declarations in other modules.
  if (F.isDeclaration() || !F.hasFnAttribute(AddressesMark))
    return false;
  F.removeFnAttr(AddressesMark);
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : to_vector(LI))
    simplifyLoop(L, &FAM.getResult<DominatorTreeAnalysis>(F), &LI, &SE,
                 &FAM.getResult<AssumptionAnalysis>(F), nullptr,
                 /*PreserveLCSSA=*/false);
  SmallVector<WeakTrackingVH> Replaced;
  for (Loop *L : LI.getLoopsInPreorder()) {
    if (!L->isInnermost() || !L->isLoopSimplifyForm())
      continue;
    AddressSettler Settler(*L, SE, Replaced);
    for (Use *Address : addressesIn(*L))
      Settler.settle(*Address);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  for (BasicBlock &BB : F)
    DeleteDeadPHIs(&BB);
  FAM.invalidate(F, PreservedAnalyses::none());
  return true;
}

} // namespace polyloom
