#include "Assignments.h"

#include "Allocations.h"
#include "Routines.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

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

/// Fails if \p Pointer has another use that \p MayRead does not accept, or if a
/// field is set twice.
static bool findStores(Value &Pointer, int64_t Offset,
                       function_ref<bool(const Use &)> MayRead, Descriptor &D) {
  return all_of(Pointer.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    APInt Step(64, 0);
    if (auto *Field = dyn_cast<GetElementPtrInst>(I))
      return Field->accumulateConstantOffset(I->getDataLayout(), Step) &&
             findStores(*I, Offset + Step.getSExtValue(), MayRead, D);
    if (auto *Store = dyn_cast<StoreInst>(I))
      return U.getOperandNo() == 1 && Store->isSimple() &&
             D.Stores.emplace(Offset, Store).second;
    return MayRead(U);
  });
}

static bool callsRuntime(const Value &V, StringRef Name, size_t Arguments = 4) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName() == Name && Call->arg_size() == Arguments &&
         Call->getDataLayout().getPointerSizeInBits() == 64;
}

/// The second argument of \p Call, if it describes an array of numbers.
static std::optional<Descriptor>
sourceOf(const CallInst &Call, function_ref<bool(const Use &)> MayRead) {
  Descriptor D{};
  if (!isa<AllocaInst>(Call.getArgOperand(1)) ||
      !findStores(*Call.getArgOperand(1), 0, MayRead, D))
    return std::nullopt;
  uint64_t Code = D.numberAt(TypeAt), Bytes = D.numberAt(BytesAt);
  LLVMContext &Context = Call.getContext();
  if (Code == FloatCode || Code == DoubleCode)
    D.Element = Code == FloatCode ? Type::getFloatTy(Context)
                                  : Type::getDoubleTy(Context);
  else if (Code && Code <= LastIntegerCode && isPowerOf2_64(Bytes) &&
           Bytes <= 8)
    D.Element = Type::getIntNTy(Context, 8 * Bytes);
  D.Rank = D.numberAt(RankAt);
  if (!D.Element || !D.Rank || !D.at(BaseAt) ||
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

static std::optional<Descriptor> rightSideOf(const Instruction &I) {
  if (!callsRuntime(I, "_FortranAAssign") || !I.getType()->isVoidTy() ||
      isInlinedCall(I))
    return std::nullopt;
  std::optional<Descriptor> D = sourceOf(cast<CallInst>(I), [&](const Use &U) {
    return &U == &I.getOperandUse(1);
  });
  auto *Base = D ? dyn_cast<Instruction>(D->at(BaseAt)) : nullptr;
  return Base && isAllocation(*Base) ? D : std::nullopt;
}

bool isAssignment(const Instruction &I) {
  return rightSideOf(I) || callsRuntime(I, "_FortranACopyInAssign");
}

/// Copies the cells of the first \p Rank dimensions, or copies them \p Back.
static void copyCells(IRBuilder<> &B, const Descriptor &From,
                      ArrayRef<Value *> Strides, int64_t Rank, Value *Source,
                      Value *Target, bool Back = false) {
  if (!Rank--) {
    if (Back)
      std::swap(Source, Target);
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
  copyCells(B, From, Strides, Rank, Source, Moved(Target, Strides[Rank]), Back);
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

/// Puts the code that \p Write makes, which may add blocks, in place of \p
/// Call.
static void replaceCall(CallInst &Call,
                        function_ref<void(IRBuilder<> &)> Write) {
  BasicBlock *Before = Call.getParent(),
             *After = Before->splitBasicBlock(&Call);
  Before->getTerminator()->eraseFromParent();
  IRBuilder<> B(Before);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Write(B);
  B.CreateBr(After);
  Call.eraseFromParent();
}

/// Whether \p Out copies back to the array that \p In has copied.
static bool returnsTo(const CallInst &Out, const CallInst &In) {
  Value *To = Out.getArgOperand(0), *From = In.getArgOperand(1);
  return isa<ConstantPointerNull>(To) || To == From ||
         (isa<AllocaInst>(To) && all_of(To->users(), [&](const User *U) {
            const auto *Copy = dyn_cast<MemCpyInst>(U);
            return U == &Out || (Copy && Copy->getRawSource() == From);
          }));
}

static void spellOutPacking(CallInst &In) {
  Value *Packed = In.getArgOperand(0), *Source = In.getArgOperand(1);
  CallInst *Out = nullptr;
  SmallVector<LoadInst *> Bases;
  DominatorTree DT(*In.getFunction());
  if (!isa<AllocaInst>(Packed))
    return;
  for (User *U : Packed->users()) {
    if (U != &In && !DT.dominates(&In, cast<Instruction>(U)))
      return;
    if (isa<LoadInst>(U) && U->getType()->isPointerTy())
      Bases.push_back(cast<LoadInst>(U));
    else if (!Out && callsRuntime(*U, "_FortranACopyOutAssign"))
      Out = cast<CallInst>(U);
    else if (U != &In)
      return;
  }
  std::optional<Descriptor> From = sourceOf(In, [&](const Use &U) {
    const User *Reader = U.getUser();
    return Reader == &In || Reader == Out || isa<LoadInst>(Reader) ||
           (isa<MemCpyInst>(Reader) && U.getOperandNo() == 1) ||
           callsRuntime(*Reader, "_FortranAIsContiguous", 1);
  });
  if (!From || !Out || !returnsTo(*Out, In) ||
      !all_of(make_second_range(From->Stores),
              [&](StoreInst *Store) { return DT.dominates(Store, &In); }))
    return;
  TargetLibraryInfoImpl Known(In.getModule()->getTargetTriple());
  TargetLibraryInfo Library(Known);
  if (!isLibFuncEmittable(In.getModule(), &Library, LibFunc_malloc) ||
      !isLibFuncEmittable(In.getModule(), &Library, LibFunc_free))
    return;
  SmallVector<Value *> Strides;
  Value *Copy = nullptr;
  replaceCall(In, [&](IRBuilder<> &B) {
    Strides = {B.getInt64(From->numberAt(BytesAt))};
    for (int64_t Dim = 0; Dim < From->Rank; ++Dim)
      Strides.push_back(B.CreateMul(Strides.back(),
                                    From->at(ExtentAt + Dim * DimensionBytes)));
    Copy = emitMalloc(
        B.CreateBinaryIntrinsic(Intrinsic::smax, Strides.back(), B.getInt64(1)),
        B, B.GetInsertBlock()->getDataLayout(), &Library);
    copyCells(B, *From, Strides, From->Rank, From->at(BaseAt), Copy);
  });
  replaceCall(*Out, [&](IRBuilder<> &B) {
    if (Value *To = Out->getArgOperand(0); To != Source && isa<AllocaInst>(To))
      for (User *U : to_vector(To->users()))
        if (U != Out)
          cast<Instruction>(U)->eraseFromParent();
    if (!isa<ConstantPointerNull>(Out->getArgOperand(0)))
      copyCells(B, *From, Strides, From->Rank, From->at(BaseAt), Copy, true);
    inferNonMandatoryLibFuncAttrs(*B.CreateFree(Copy)->getCalledFunction(),
                                  Library);
  });
  for (LoadInst *Base : Bases) {
    Base->replaceAllUsesWith(Copy);
    Base->eraseFromParent();
  }
}

void spellOutPacking(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (callsRuntime(I, "_FortranACopyInAssign"))
      Calls.push_back(cast<CallInst>(&I));
  for (CallInst *In : Calls)
    spellOutPacking(*In);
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
