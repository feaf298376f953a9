#include "polyloom/Emit/CodeBuilder.h"

#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polyloom {

BasicBlock *CodeBuilder::newBlock(const Twine &Name) {
  return BasicBlock::Create(getContext(), Name, &function());
}

AllocaInst *CodeBuilder::slot(Type *Ty, unsigned Count) {
  BasicBlock &Entry = function().getEntryBlock();
  AllocaInst *Slot =
      IRBuilder<>(&Entry, Entry.begin())
          .CreateAlloca(Count > 1 ? ArrayType::get(Ty, Count) : Ty);
  exemptFromStackProtector(*Slot);
  return Slot;
}

SmallVector<Value *>
CodeBuilder::choose(Value *Test, function_ref<SmallVector<Value *>()> IfTrue,
                    function_ref<SmallVector<Value *>()> IfFalse, bool Rarely) {
  if (auto *Known = dyn_cast<ConstantInt>(Test))
    return Known->isOne() ? IfTrue() : IfFalse();
  BasicBlock *Arms[] = {newBlock("then"), newBlock("else")};
  BasicBlock *Join = newBlock("join");
  CreateCondBr(Test, Arms[0], Arms[1],
               Rarely ? MDBuilder(getContext()).createUnlikelyBranchWeights()
                      : nullptr);
  SmallVector<Value *> Results[2];
  for (unsigned Side : {0, 1}) {
    SetInsertPoint(Arms[Side]);
    Results[Side] = Side ? IfFalse() : IfTrue();
    Arms[Side] = GetInsertBlock();
    CreateBr(Join);
  }
  Join->moveAfter(Arms[1]);
  SetInsertPoint(Join);
  for (auto [A, B] : zip(Results[0], Results[1])) {
    PHINode *Phi = CreatePHI(A->getType(), 2);
    Phi->addIncoming(A, Arms[0]);
    Phi->addIncoming(B, Arms[1]);
    A = Phi;
  }
  return Results[0];
}

Value *CodeBuilder::chooseValue(Value *Test, function_ref<Value *()> IfTrue,
                                function_ref<Value *()> IfFalse, bool Rarely) {
  return choose(
      Test, [&] { return SmallVector<Value *>{IfTrue()}; },
      [&] { return SmallVector<Value *>{IfFalse()}; }, Rarely)[0];
}

Value *CodeBuilder::differInBits(Value *X, Value *Y) {
  Type *Bits = X->getType()->getWithNewType(
      getIntNTy(X->getType()->getScalarSizeInBits()));
  return CreateFreeze(
      CreateICmpNE(CreateBitCast(X, Bits), CreateBitCast(Y, Bits)));
}

void CodeBuilder::branch(Value *Test, Body IfTrue, Body IfFalse) {
  auto Run = [](Body Arm) {
    if (Arm)
      Arm();
    return SmallVector<Value *>();
  };
  choose(Test, [&] { return Run(IfTrue); }, [&] { return Run(IfFalse); });
}

MDNode *CodeBuilder::property(StringRef Name, Metadata *Operand) {
  SmallVector<Metadata *, 2> Parts = {MDString::get(getContext(), Name)};
  if (Operand)
    Parts.push_back(Operand);
  return MDNode::get(getContext(), Parts);
}

MDNode *CodeBuilder::loopId(Properties Given) {
  SmallVector<Metadata *> Parts = {nullptr};
  append_range(Parts, Given);
  Parts.push_back(property(VisitedLoop));
  MDNode *Id = MDNode::getDistinct(getContext(), Parts);
  Id->replaceOperandWith(0, Id);
  return Id;
}

SmallVector<Metadata *, 2> CodeBuilder::coldProperties() {
  return {property("llvm.loop.unroll.disable"),
          property("llvm.loop.isvectorized", 1)};
}

void CodeBuilder::loop(Value *First, function_ref<Value *(Value *)> Continues,
                       Value *Step, function_ref<void(Value *)> Each,
                       Properties Extra) {
  DebugLoc Loc = getCurrentDebugLocation();
  Value *Enters = Continues(First);
  BasicBlock *Before = GetInsertBlock(), *Head = newBlock("loop");
  BasicBlock *Done = newBlock("done");
  CreateCondBr(Enters, Head, Done);
  SetInsertPoint(Head);
  PHINode *Counter = CreatePHI(First->getType(), 2);
  Each(Counter);
  SetCurrentDebugLocation(Loc);
  Value *Next = plus(Counter, Step), *Again = Continues(Next);
  Counter->addIncoming(First, Before);
  Counter->addIncoming(Next, GetInsertBlock());

  CreateCondBr(Again, Head, Done)
      ->setMetadata(LLVMContext::MD_loop, loopId(Extra));
  Done->moveAfter(GetInsertBlock());
  SetInsertPoint(Done);
}

void CodeBuilder::coldLoop(Value *First, Value *Last, int64_t Step,
                           function_ref<void(Value *)> Each) {
  loop(
      First, [&](Value *I) { return atMost(I, Last); }, index(Step), Each,
      coldProperties());
}

Value *CodeBuilder::spread(Value *V, const Value *Like) {
  auto *Wide = dyn_cast<FixedVectorType>(Like->getType());
  if (!Wide || V->getType()->isVectorTy())
    return V;
  return CreateVectorSplat(Wide->getNumElements(), V);
}

void CodeBuilder::prefetch(Value *Address) {
  // For reading, into all levels of the data cache.
  CreateIntrinsic(Intrinsic::prefetch, getPtrTy(),
                  {Address, getInt32(0), getInt32(3), getInt32(1)});
}

Value *CodeBuilder::any(Value *Mask) {
  return Mask->getType()->isVectorTy() ? CreateOrReduce(Mask) : Mask;
}

Value *CodeBuilder::plus(Value *A, Value *B) {
  if (match(A, m_Zero()) && !A->getType()->isVectorTy())
    return B;
  if (match(B, m_Zero()) && !B->getType()->isVectorTy())
    return A;
  A = spread(A, B);
  return CreateAdd(A, spread(B, A), "", false, NoWrap);
}

Value *CodeBuilder::minus(Value *A, Value *B) {
  A = spread(A, B);
  return CreateSub(A, spread(B, A), "", false, NoWrap);
}

Value *CodeBuilder::times(Value *A, Value *B) {
  if (B == index(1) || A == index(0))
    return A;
  A = spread(A, B);
  return CreateMul(A, spread(B, A), "", false, NoWrap);
}

/// \p A, which is below 2^63, over \p Divisor: a product with the reciprocal,
/// from 32-bit parts. A 32-bit target would call a library to divide.
static Value *divideByHalves(CodeBuilder &B, Value *A, uint64_t Divisor) {
  unsigned Shift = Log2_64(Divisor);
  uint64_t Reciprocal =
      APInt::getOneBitSet(128, 64 + Shift).udiv(Divisor).getZExtValue() + 1;
  auto Times = [&](Value *Half, uint64_t Factor) {
    return B.CreateMul(Half, ConstantInt::get(A->getType(), Factor));
  };
  Value *Low = B.CreateAnd(A, UINT32_MAX), *High = B.CreateLShr(A, 32);
  Value *Carry = B.CreateLShr(Times(Low, Lo_32(Reciprocal)), 32);
  Value *Left = B.CreateAdd(Times(High, Lo_32(Reciprocal)), Carry);
  Value *Right = Times(Low, Hi_32(Reciprocal));
  Right = B.CreateAdd(Right, B.CreateAnd(Left, UINT32_MAX));
  Value *Top = Times(High, Hi_32(Reciprocal));
  for (Value *Middle : {Left, Right})
    Top = B.CreateAdd(Top, B.CreateLShr(Middle, 32));
  return B.CreateLShr(Top, Shift);
}

Value *CodeBuilder::floorDiv(Value *A, int64_t Divisor) {
  if (isPowerOf2_64(Divisor))
    return Divisor == 1 ? A : CreateAShr(A, Log2_64(Divisor));
  // Division truncates; flipping the bits of a negative number makes it floor.
  Value *Sign = CreateAShr(A, 63);
  A = CreateXor(A, Sign);
  const Triple &Target = tripleOf(module());
  return CreateXor(Target.isArch64Bit() || Target.isWasm()
                       ? CreateUDiv(A, spread(index(Divisor), A))
                       : divideByHalves(*this, A, Divisor),
                   Sign);
}

Value *CodeBuilder::least(Value *A, Value *B) {
  return CreateBinaryIntrinsic(Intrinsic::smin, A, B);
}

Value *CodeBuilder::most(Value *A, Value *B) {
  return CreateBinaryIntrinsic(Intrinsic::smax, A, B);
}

Value *CodeBuilder::atMost(Value *A, Value *B) {
  A = spread(A, B);
  return CreateICmpSLE(A, spread(B, A));
}

Value *CodeBuilder::pick(Value *Test, Value *A, Value *B) {
  A = spread(spread(A, Test), B);
  return CreateSelect(Test, A, spread(B, A));
}

Value *CodeBuilder::both(Value *A, Value *B) {
  if (A == getTrue() || B == getTrue())
    return A == getTrue() ? B : A;
  return pick(A, B, getFalse());
}

Value *CodeBuilder::either(Value *A, Value *B) {
  if (A == getFalse() || B == getFalse())
    return A == getFalse() ? B : A;
  return pick(A, getTrue(), B);
}

void exemptFromStackProtector(AllocaInst &Slot) {
  LLVMContext &Context = Slot.getContext();
  Constant *No = ConstantInt::get(Type::getInt32Ty(Context), 0);
  Slot.setMetadata("stack-protector",
                   MDNode::get(Context, ConstantAsMetadata::get(No)));
}

void mergeValues(Instruction &Old, Value *New, BasicBlock *From) {
  SSAUpdater Merge;
  Merge.Initialize(Old.getType(), Old.getName());
  Merge.AddAvailableValue(Old.getParent(), &Old);
  Merge.AddAvailableValue(From, New);
  for (Use *U : to_vector(make_pointer_range(Old.uses())))
    if (auto *User = cast<Instruction>(U->getUser());
        isa<PHINode>(User) || User->getParent() != Old.getParent())
      Merge.RewriteUse(*U);
}

} // namespace polyloom
