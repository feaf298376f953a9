#include "Assignments.h"

#include "Allocations.h"
#include "Routines.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace polyloom {

/// The bytes at which a descriptor has its fields, as in ISO_Fortran_binding.h.
/// Each dimension has a lower bound, an extent and a stride.
constexpr int64_t BaseAt = 0, BytesAt = 8, RankAt = 20, TypeAt = 21,
                  ExtentAt = 32, StrideAt = 40, DimensionBytes = 24;
/// The codes of types. Those up to the first are integers.
constexpr uint64_t LastIntegerCode = 24, FloatCode = 27, DoubleCode = 28;

namespace {
/// A descriptor on the stack that is filled once, for one call.
struct Descriptor {
  std::map<int64_t, StoreInst *> Stores;
  unsigned Rank;
  Type *Element;

  Value *at(int64_t Offset) const {
    auto Found = Stores.find(Offset);
    return Found == Stores.end() ? nullptr : Found->second->getValueOperand();
  }
  uint64_t numberAt(int64_t Offset) const {
    auto *Number = dyn_cast_or_null<ConstantInt>(at(Offset));
    return Number ? Number->getLimitedValue() : 0;
  }
};
} // namespace

/// Fails if anything but \p Call may read \p Pointer, or if a field is set
/// twice.
static bool findStores(Value &Pointer, int64_t Offset, const CallInst &Call,
                       Descriptor &D) {
  return all_of(Pointer.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    APInt Step(64, 0);
    if (auto *Field = dyn_cast<GetElementPtrInst>(I))
      return Field->accumulateConstantOffset(I->getDataLayout(), Step) &&
             findStores(*I, Offset + Step.getSExtValue(), Call, D);
    if (auto *Store = dyn_cast<StoreInst>(I))
      return U.getOperandNo() == 1 && Store->isSimple() &&
             D.Stores.emplace(Offset, Store).second;
    return I == &Call && U.getOperandNo() == 1;
  });
}

static std::optional<Descriptor> rightSideOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  Descriptor D{};
  if (!Callee || Callee->getName() != "_FortranAAssign" ||
      Call->arg_size() != 4 || !Call->getType()->isVoidTy() ||
      isInlinedCall(I) || I.getDataLayout().getPointerSizeInBits() != 64 ||
      !isa<AllocaInst>(Call->getArgOperand(1)) ||
      !findStores(*Call->getArgOperand(1), 0, *Call, D))
    return std::nullopt;
  uint64_t Code = D.numberAt(TypeAt), Bytes = D.numberAt(BytesAt);
  LLVMContext &Context = I.getContext();
  if (Code == FloatCode || Code == DoubleCode)
    D.Element = Code == FloatCode ? Type::getFloatTy(Context)
                                  : Type::getDoubleTy(Context);
  else if (Code && Code <= LastIntegerCode && isPowerOf2_64(Bytes) &&
           Bytes <= 8)
    D.Element = Type::getIntNTy(Context, 8 * Bytes);
  D.Rank = D.numberAt(RankAt);
  auto *Base = dyn_cast_or_null<Instruction>(D.at(BaseAt));
  if (!D.Element || !D.Rank || !Base || !isAllocation(*Base) ||
      any_of(make_second_range(D.Stores), [&](StoreInst *Store) {
        return Store->getParent() != D.Stores.at(BaseAt)->getParent();
      }))
    return std::nullopt;
  for (int64_t Dim = 0; Dim < D.Rank; ++Dim)
    for (int64_t Field : {ExtentAt, StrideAt})
      if (Value *V = D.at(Field + Dim * DimensionBytes);
          !V || !V->getType()->isIntegerTy(64))
        return std::nullopt;
  return D;
}

bool isAssignment(const Instruction &I) { return rightSideOf(I).has_value(); }

/// Copies the cells of the first \p Rank dimensions.
static void copyCells(IRBuilder<> &B, const Descriptor &From,
                      ArrayRef<Value *> Strides, int64_t Rank, Value *Source,
                      Value *Target) {
  if (!Rank--) {
    B.CreateStore(B.CreateLoad(From.Element, Source), Target);
    return;
  }
  BasicBlock *Before = B.GetInsertBlock();
  auto *Body = BasicBlock::Create(B.getContext(), "", Before->getParent());
  auto *After = BasicBlock::Create(B.getContext(), "", Before->getParent());
  Value *Count = From.at(ExtentAt + Rank * DimensionBytes);
  B.CreateCondBr(B.CreateICmpSGT(Count, B.getInt64(0)), Body, After);
  B.SetInsertPoint(Body);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  auto Moved = [&](Value *Pointer, Value *Stride) {
    return B.CreatePtrAdd(Pointer, B.CreateNSWMul(Index, Stride));
  };
  Source = Moved(Source, From.at(StrideAt + Rank * DimensionBytes));
  copyCells(B, From, Strides, Rank, Source, Moved(Target, Strides[Rank]));
  Value *Next = B.CreateAdd(Index, B.getInt64(1), "", true, true);
  Index->addIncoming(B.getInt64(0), Before);
  Index->addIncoming(Next, B.GetInsertBlock());
  B.CreateCondBr(B.CreateICmpEQ(Next, Count), After, Body);
  B.SetInsertPoint(After);
}

static void spellOut(CallInst &Call, const Descriptor &From) {
  BasicBlock *Body = makeRoomForBody(Call);
  for (StoreInst *Store : make_second_range(From.Stores))
    Store->moveBefore(Call.getIterator());
  Body->getTerminator()->eraseFromParent();
  IRBuilder<> B(Body);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  auto *Otherwise = BasicBlock::Create(B.getContext(), "", Body->getParent());
  auto Field = [&](Type *Ty, int64_t Offset) {
    return B.CreateLoad(
        Ty, B.CreatePtrAdd(Call.getArgOperand(0), B.getInt64(Offset)));
  };
  Value *Target = Field(B.getPtrTy(), BaseAt);
  // One number for all that may be amiss makes one parameter.
  Value *Misfit = B.CreateZExt(B.CreateIsNull(Target), B.getInt64Ty());
  auto Expect = [&](Value *Found, Value *Wanted) {
    Misfit = B.CreateOr(
        Misfit, B.CreateZExt(B.CreateICmpNE(Found, Wanted), B.getInt64Ty()));
  };
  SmallVector<Value *> Strides;
  for (int64_t At = 0; At < From.Rank * DimensionBytes; At += DimensionBytes) {
    Expect(Field(B.getInt64Ty(), ExtentAt + At), From.at(ExtentAt + At));
    Strides.push_back(Field(B.getInt64Ty(), StrideAt + At));
  }
  Value *Bytes = B.getInt64(From.numberAt(BytesAt));
  Expect(std::exchange(Strides[0], Bytes), Bytes);
  auto *Copies = BasicBlock::Create(B.getContext(), "", Body->getParent());
  B.CreateCondBr(B.CreateICmpSLT(Misfit, B.getInt64(1)), Copies, Otherwise);
  B.SetInsertPoint(Copies);
  copyCells(B, From, Strides, From.Rank, From.at(BaseAt), Target);
  B.CreateBr(Call.getParent());
  B.SetInsertPoint(Otherwise);
  B.CreateIntrinsic(Intrinsic::trap, {});
  B.CreateUnreachable();
}

bool spellOutAssignments(Function &F) {
  SmallVector<std::pair<CallInst *, Descriptor>, 0> Calls;
  std::optional<DominatorTree> DT;
  for (Instruction &I : instructions(F))
    if (std::optional<Descriptor> From = rightSideOf(I)) {
      if (!DT)
        DT.emplace(F);
      if (all_of(make_second_range(From->Stores),
                 [&](StoreInst *Store) { return DT->dominates(Store, &I); }))
        Calls.push_back({cast<CallInst>(&I), *From});
    }
  for (auto &[Call, From] : Calls)
    spellOut(*Call, From);
  return !Calls.empty();
}

} // namespace polyloom
