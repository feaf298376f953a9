#include "Folding.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polyloom {

/// The most instructions that LLVM unrolls a loop into unless a pragma asks for
/// more; the most floats in a vector; and the most iterations that become one.
constexpr uint64_t MaxFullUnrolling = 1200, MaxFloatLanes = 16,
                   MaxVectorStep = 64;
/// Past these, a value may be any constant.
constexpr unsigned MaxFoldingDepth = 400, MaxChanges = 4,
                   MaxTableEntries = 4096;

Constants &Constants::operator|=(const Constants &Other) {
  return *this = {Possible || Other.Possible, std::min(Low, Other.Low),
                  std::max(High, Other.High), HasZero || Other.HasZero};
}

bool Constants::fits(const fltSemantics &Type) const {
  return Low > High || (High - Low < int(APFloat::semanticsPrecision(Type)) &&
                        Low >= APFloat::semanticsMinExponent(Type) &&
                        High <= APFloat::semanticsMaxExponent(Type));
}

Constants operator+(const Constants &A, const Constants &B) {
  if (!A.Possible || !B.Possible)
    return {};
  bool Carries = !A.isZero() && !B.isZero();
  return {true, std::min(A.Low, B.Low),
          std::min(std::max(A.High, B.High) + Carries, Constants::Places)};
}

Constants operator*(const Constants &A, const Constants &B) {
  if (!A.Possible || !B.Possible)
    return {};
  if (A.isZero() || B.isZero())
    return Constants::zero();
  bool Carries = A.Low < A.High && B.Low < B.High;
  return {true, std::max(A.Low + B.Low, -Constants::Places),
          std::min(A.High + B.High + Carries, Constants::Places)};
}

static Constants placesOf(const APInt &Number, int Scale = 0) {
  if (Number.isZero())
    return Constants::zero();
  return {true, Scale + int(Number.countr_zero()),
          Scale + int(Number.abs().getActiveBits()) - 1, /*HasZero=*/false};
}

static Constants placesOf(const APFloat &Number) {
  // Nothing that is computed from an infinity or a NaN is rounded.
  if (!Number.isFiniteNonZero())
    return {true, Constants::Places, -Constants::Places, Number.isZero()};
  unsigned Digits = APFloat::semanticsPrecision(Number.getSemantics());
  int Scale = ilogb(Number) + 1 - int(Digits);
  APSInt Whole(Digits + 1, /*isUnsigned=*/false);
  bool Exact = false;
  scalbn(Number, -Scale, APFloat::rmTowardZero)
      .convertToInteger(Whole, APFloat::rmTowardZero, &Exact);
  return placesOf(Whole, Scale);
}

/// All numbers in \p C, which may be a vector or a table.
static Constants placesOf(const Constant &C) {
  Constants Set;
  SmallVector<const Constant *> Parts = {&C};
  for (size_t Next = 0; Next != Parts.size(); ++Next) {
    const Constant *Part = Parts[Next];
    if (Parts.size() > MaxTableEntries)
      return Constants::any();
    if (const auto *Real = dyn_cast<ConstantFP>(Part))
      Set |= placesOf(Real->getValueAPF());
    else if (const auto *Whole = dyn_cast<ConstantInt>(Part))
      Set |= placesOf(Whole->getValue());
    else if (!isa<ConstantAggregate, ConstantDataSequential>(Part))
      Set |= Constants::zero();
    else
      for (unsigned Index = 0; Index <= MaxTableEntries; ++Index) {
        const Constant *Element = Part->getAggregateElement(Index);
        if (!Element)
          break;
        Parts.push_back(Element);
      }
  }
  return Set;
}

/// What \p Pointer points into, where all rows of a table count as the table.
static const Value *objectOf(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  if (const auto *Row = dyn_cast<LoadInst>(Object))
    Object = getUnderlyingObject(Row->getPointerOperand());
  return isa<PHINode, SelectInst, LoadInst>(Object) ? nullptr : Object;
}

Folding::Folding(Function &F, LoopInfo &LI, ScalarEvolution &SE,
                 bool BeforeLink, const Region *Reordered)
    : LI(LI), SE(SE), BeforeLink(BeforeLink), Reordered(Reordered) {
  for (Instruction &I : instructions(F))
    if (isa<StoreInst, MemIntrinsic>(I))
      Writers.push_back({&I, objectOf(I.getOperand(isa<StoreInst>(I)))});
}

std::optional<uint64_t> Folding::unrolledSize(const Loop &L) {
  if (auto Found = Sizes.find(&L); Found != Sizes.end())
    return Found->second;
  uint64_t Count = SE.getSmallConstantMaxTripCount(&L), Body = 0;
  for (const BasicBlock *BB : L.blocks())
    Body += BB->size();
  for (const Loop *Inner : L)
    Body += unrolledSize(*Inner).value_or(0);
  uint64_t Size =
      Body * (L.isInnermost() ? divideCeil(Count, MaxFloatLanes) : Count);
  bool Asked = hasUnrollTransformation(&L) == TM_ForcedByUser;
  return Sizes[&L] = Count && (Size <= MaxFullUnrolling || Asked)
                         ? std::optional(Size)
                         : std::nullopt;
}

bool Folding::isInnermostAtLast(const Loop &L) {
  return all_of(L, [&](const Loop *Inner) { return unrolledSize(*Inner); });
}

/// LLVM peels iterations to be rid of tests on the counter and of values that
/// settle, and where a profile shows that there are few.
static bool mayBePeeled(const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  if (L.getNumBlocks() > 1 || !Latch ||
      hasBranchWeightMD(*Latch->getTerminator()))
    return true;
  return any_of(*Latch, [&](const Instruction &I) {
    if (const auto *Phi = dyn_cast<PHINode>(&I)) {
      const Value *Next = Phi->getIncomingValueForBlock(Latch);
      return isa<PHINode>(Next) || L.isLoopInvariant(Next);
    }
    return isa<MinMaxIntrinsic>(I) ||
           (isa<ICmpInst>(I) && (&I != L.getLatchCmpInst() || !I.hasOneUse()));
  });
}

Folding::Copies Folding::copiesOf(const Loop *L) {
  if (!L)
    return None;
  if ((Reordered && Reordered->loopOf(L->getHeader())) || unrolledSize(*L))
    return All;
  if (!isInnermostAtLast(*L))
    return None;
  return BeforeLink || mayBePeeled(*L) ? All : First;
}

bool Folding::isReordered(const Instruction &I) const {
  return Reordered && Reordered->defines(&I);
}

SmallVector<Instruction *> Folding::sourcesOf(Instruction &Reader,
                                              Value *Pointer) {
  // Whether the loops around one that are not around the other may go away.
  auto IsExposed = [&](const Instruction &I, const Instruction &Other) {
    for (const Loop *L = LI.getLoopFor(I.getParent());
         L && !L->contains(&Other); L = L->getParentLoop())
      if (!unrolledSize(*L) && !(L->isInnermost() && mayBePeeled(*L)))
        return false;
    return true;
  };
  const Value *Object = objectOf(Pointer);
  SmallVector<Instruction *> Sources;
  for (auto [Writer, Written] : Writers)
    if ((Object == Written || !Object || !Written) &&
        (isa<MemIntrinsic>(Writer) || isa<MemIntrinsic>(Reader) ||
         getLoadStoreType(Writer) == Reader.getType()) &&
        ((isReordered(Reader) && isReordered(*Writer)) ||
         (Object == Written && IsExposed(Reader, *Writer) &&
          IsExposed(*Writer, Reader))))
      Sources.push_back(Writer);
  return Sources;
}

Constants Folding::contents(Instruction &Reader, Value *Pointer) {
  if (const auto *Table =
          dyn_cast<GlobalVariable>(getUnderlyingObject(Pointer));
      Table && Table->isConstant() && Table->hasDefinitiveInitializer())
    return operand(Pointer).Possible ? placesOf(*Table->getInitializer())
                                     : Constants();
  Constants Set;
  for (Instruction *Writer : sourcesOf(Reader, Pointer))
    Set |= visit(Writer);
  return Set;
}

bool Folding::testsCounter(Instruction &I) {
  auto *Test =
      isa<SelectInst>(I) ? dyn_cast<ICmpInst>(I.getOperand(0)) : nullptr;
  if (!Test || !isa<ConstantInt>(Test->getOperand(1)))
    return false;
  const auto *Counter =
      dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Test->getOperand(0)));
  return Counter && isa<SCEVConstant>(Counter->getStart());
}

/// A PHI or a select, which folds where its loop is taken apart.
Constants Folding::choice(Instruction &I) {
  const Loop *L = LI.getLoopFor(I.getParent());
  auto *Phi = dyn_cast<PHINode>(&I);
  Copies Made = isReordered(I) || testsCounter(I) ? All : copiesOf(L);
  if (Phi && L && L->getHeader() == I.getParent()) {
    if (Made == First && L->getLoopPreheader())
      return operand(Phi->getIncomingValueForBlock(L->getLoopPreheader()));
  } else if (Phi && Phi->getNumIncomingValues() == 1 && !isReordered(I)) {
    const Loop *Left = LI.getLoopFor(Phi->getIncomingBlock(0));
    Made = !Left || Left == L || unrolledSize(*Left) ? All : None;
  }
  Constants Set;
  if (Made != None)
    for (Value *Operand : drop_begin(I.operand_values(), Phi ? 0 : 1))
      Set |= operand(Operand);
  return Set;
}

Constants Folding::arithmetic(Instruction &I) {
  SmallVector<Constants, 3> Of;
  for (Value *Operand : I.operand_values())
    if (!Of.emplace_back(operand(Operand)).Possible)
      return {};
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call && is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                           Call->getIntrinsicID()))
    return Of[0] * Of[1] + Of[2];
  if (Call && Call->getIntrinsicID() == Intrinsic::fabs)
    return Of[0];
  switch (I.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
    return Of[0] + Of[1];
  case Instruction::FMul:
    return Of[0] * Of[1];
  case Instruction::FNeg:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::SIToFP:
  case Instruction::Freeze:
    return Of[0];
  case Instruction::UIToFP:
    if (I.hasNonNeg() || Of[0].isZero())
      return Of[0];
    return {true, 0, int(I.getOperand(0)->getType()->getScalarSizeInBits())};
  default:
    return Constants::any();
  }
}

Constants Folding::compute(Value *V) {
  if (const auto *Literal = dyn_cast<Constant>(V))
    return placesOf(*Literal);
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return BeforeLink && V->getType()->isFloatingPointTy() ? Constants::any()
                                                           : Constants();
  if (auto *Store = dyn_cast<StoreInst>(I))
    return operand(Store->getValueOperand());
  if (auto *Fill = dyn_cast<MemSetInst>(I)) {
    Constants Byte = operand(Fill->getValue());
    return Byte.Possible && !Byte.isZero() ? Constants::any() : Byte;
  }
  if (auto *Copy = dyn_cast<MemTransferInst>(I))
    return contents(*I, Copy->getRawSource());
  if (auto *Load = dyn_cast<LoadInst>(I))
    return contents(*I, Load->getPointerOperand());
  if (isa<PHINode, SelectInst>(I))
    return choice(*I);
  if (isa<InsertElementInst, ShuffleVectorInst>(I)) {
    Constants Set;
    for (Value *Part : {I->getOperand(0), I->getOperand(1)})
      if (!isa<UndefValue>(Part))
        Set |= operand(Part);
    return Set;
  }
  return isa<AllocaInst>(I) ? Constants() : arithmetic(*I);
}

/// Whether a copy of the loop of \p Counter may know it. Its first value, if no
/// other.
Constants Folding::recurrence(const SCEVAddRecExpr &Counter) {
  const Loop *L = Counter.getLoop();
  if (Reordered && Reordered->loopOf(L->getHeader()))
    return Constants::any();
  Copies Made = copiesOf(L);
  if (Made == None)
    return {};
  // What the vectors leave of a known count is a short loop of known start.
  if (SE.getSmallConstantTripCount(L))
    Made = All;
  // Unrolling fixes the low bits.
  if (SE.getTypeSizeInBits(Counter.getType()) <= Log2_64(MaxVectorStep))
    return Constants::any();
  Constants Start = visit(Counter.getStart());
  if (Made == First ||
      (Start.Possible && !visit(Counter.getStepRecurrence(SE)).Possible))
    return Start;
  const SCEV *Last = SE.getSCEVAtScope(&Counter, L->getParentLoop());
  return Start.Possible || isa<SCEVConstant>(Last) ? Constants::any()
                                                   : Constants();
}

Constants Folding::compute(const SCEV *S) {
  if (const auto *Literal = dyn_cast<SCEVConstant>(S))
    return placesOf(Literal->getAPInt());
  Constants Set;
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    Set = visit(Leaf->getValue());
  } else if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S)) {
    Set = recurrence(*Counter);
  } else if (isa<SCEVSignExtendExpr>(S)) {
    Set = visit(S->operands()[0]);
  } else if (isa<SCEVTruncateExpr>(S) && SE.containsAddRecurrence(S) &&
             SE.getTypeSizeInBits(S->getType()) <= Log2_64(MaxVectorStep)) {
    Set = Constants::any();
  } else {
    SmallVector<Constants, 4> Of(
        map_range(S->operands(), [&](const SCEV *X) { return visit(X); }));
    auto IsPossible = std::mem_fn(&Constants::Possible);
    bool Vanishes = isa<SCEVMulExpr, SCEVUDivExpr, SCEVCastExpr>(S);
    if (Vanishes && any_of(Of, std::mem_fn(&Constants::isZero)))
      Set = Constants::zero();
    else if (isa<SCEVMinMaxExpr>(S) ? any_of(Of, IsPossible)
                                    : all_of(Of, IsPossible))
      Set = Constants::any();
  }
  if (!Set.Possible || Set.isZero())
    return Set;
  return {true, std::max(Set.Low, 0),
          std::min(Set.High, int(SE.getSignedRange(S).getMinSignedBits()) - 1)};
}

Constants Folding::operand(Value *V) {
  return SE.isSCEVable(V->getType()) ? visit(SE.getSCEV(V)) : visit(V);
}

Constants Folding::visit(Term T) {
  if (Estimate &Old = Known[T]; std::exchange(Old.Round, Round) == Round)
    return Old.Set;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Constants Set = Depth > MaxFoldingDepth ? Constants::any()
                  : isa<Value *>(T)       ? compute(cast<Value *>(T))
                                          : compute(cast<const SCEV *>(T));
  Estimate &Now = Known[T];
  Set |= Now.Set;
  if (!(Set == Now.Set)) {
    Changed = true;
    Now.Set = ++Now.Changes > MaxChanges ? Constants::any() : Set;
  }
  return Now.Set;
}

Constants Folding::of(Value *V) {
  for (;; ++Round) {
    Changed = false;
    if (Constants Set = operand(V); !Changed)
      return Set;
  }
}

} // namespace polyloom
