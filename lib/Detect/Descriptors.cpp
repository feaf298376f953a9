#include "Descriptors.h"

using namespace llvm;

namespace polyloom {

/// The codes of types. Those up to the first are integers.
constexpr uint64_t LastIntegerCode = 24, FloatCode = 27, DoubleCode = 28;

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

bool callsFortranRuntime(const Value &V, StringRef Name, size_t Arguments) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName() == Name && Call->arg_size() == Arguments &&
         Call->getDataLayout().getPointerSizeInBits() == 64;
}

std::optional<Descriptor> sourceOf(const CallInst &Call,
                                   function_ref<bool(const Use &)> MayRead) {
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

void copyCells(IRBuilder<> &B, const Descriptor &From,
               ArrayRef<Value *> Strides, int64_t Rank, Value *Source,
               Value *Target, bool Back) {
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

} // namespace polyloom
