#include "Spirv.h"

#include "Grid.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Pass.h"
#include "llvm/Support/BuryPointer.h"

#include <mutex>

using namespace llvm;

namespace polyloom {

unsigned needsOf(const Module &Kernels) {
  enum { Doubles = 1, SubnormalFloats = 2, RoundedFloats = 4 };
  unsigned Needs = 0;
  for (const Function &F : Kernels)
    for (const Instruction &I : instructions(F)) {
      auto Has = [&](Type::TypeID Id) {
        auto Is = [&](const Value *V) {
          return V->getType()->getScalarType()->getTypeID() == Id;
        };
        return Is(&I) || any_of(I.operand_values(), Is);
      };
      Needs |= Has(Type::DoubleTyID) ? Doubles : 0;
      if (!Has(Type::FloatTyID) || !isa<FPMathOperator>(I) || I.isFast() ||
          isa<PHINode, SelectInst>(I))
        continue;
      const auto *Call = dyn_cast<IntrinsicInst>(&I);
      bool Rounds = Call ? Call->getIntrinsicID() == Intrinsic::sqrt
                         : I.getOpcode() == Instruction::FDiv;
      Needs |= SubnormalFloats | (Rounds ? RoundedFloats : 0);
    }
  return Needs;
}

/// Pointers that are only data count as global, since those have 64 bits.
static void assignSpaces(Function &F) {
  SmallVector<std::pair<Instruction *, unsigned>> Spaces;
  for (Instruction &I : instructions(F))
    if (I.getType()->isPointerTy()) {
      const Value *Object = getUnderlyingObject(&I, 0);
      if (!isa<AllocaInst>(Object))
        Spaces.push_back(
            {&I, isa<GlobalVariable>(Object) ? SharedSpace : GlobalSpace});
    }
  for (auto [I, Space] : Spaces)
    I->mutateType(PointerType::get(F.getContext(), Space));
  for (Instruction *I : make_first_range(Spaces))
    if (isa<AddrSpaceCastInst>(I)) {
      I->replaceAllUsesWith(I->getOperand(0));
      I->eraseFromParent();
    }
  auto *Global = PointerType::get(F.getContext(), GlobalSpace);
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (const auto *Number = dyn_cast<ConstantExpr>(Operand);
          Number && Number->getOpcode() == Instruction::IntToPtr)
        Operand = ConstantExpr::getIntToPtr(Number->getOperand(0), Global);
      else if (isa<ConstantData>(Operand) && Operand->getType()->isPointerTy())
        Operand = ConstantPointerNull::get(Global);
}

/// Swaps the halves of ever larger groups of bits, from groups of \p Least on.
static Value *reversed(IRBuilder<> &B, Value *X, unsigned Least) {
  unsigned Bits = X->getType()->getIntegerBitWidth();
  for (unsigned Half = Least; Half < Bits; Half *= 2) {
    APInt Low = APInt::getSplat(Bits, APInt::getLowBitsSet(2 * Half, Half));
    Value *Up = B.CreateShl(B.CreateAnd(X, Low), Half);
    X = B.CreateOr(Up, B.CreateAnd(B.CreateLShr(X, Half), Low));
  }
  return X;
}

/// The back end would take fmin or fmax, which pass over a NaN and take any
/// zero.
static Value *extreme(IRBuilder<> &B, Value *X, Value *Y, bool IsMaximum) {
  Type *Bits = B.getIntNTy(X->getType()->getScalarSizeInBits());
  Value *IsNegative = B.CreateIsNeg(B.CreateBitCast(X, Bits));
  Value *IsLess =
      B.CreateSelect(B.CreateFCmpOEQ(X, Y), IsNegative, B.CreateFCmpOLT(X, Y));
  Value *Chosen = B.CreateSelect(IsLess, IsMaximum ? Y : X, IsMaximum ? X : Y);
  return B.CreateSelect(B.CreateFCmpUNO(X, Y),
                        ConstantFP::getQNaN(X->getType()), Chosen);
}

/// \p I in simpler operations, if it lacks a true form of its own.
static Value *expanded(Instruction &I) {
  IRBuilder<> B(&I);
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (isa<FreezeInst>(I))
    return I.getOperand(0);
  switch (Intrinsic::ID Id = Call ? Call->getIntrinsicID() : 0) {
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
    return reversed(B, I.getOperand(0), Id == Intrinsic::bswap ? CHAR_BIT : 1);
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return extreme(B, I.getOperand(0), I.getOperand(1),
                   Id == Intrinsic::maximum);
  case MinimumNum:
    return B.CreateMinNum(I.getOperand(0), I.getOperand(1));
  case MaximumNum:
    return B.CreateMaxNum(I.getOperand(0), I.getOperand(1));
  default:
    return nullptr;
  }
}

void adaptToSpirv(Module &Kernels) {
  convertUsersOfConstantsToInstructions(
      to_vector_of<Constant *>(make_pointer_range(Kernels.globals())));
  // PoCL gives each group its own only if it has the name that clang would
  // give.
  for (GlobalVariable &Shared : Kernels.globals())
    for (User *Use : Shared.users())
      if (const auto *I = dyn_cast<Instruction>(Use))
        Shared.setName(I->getFunction()->getName() + ".shared");
  for (Function &F : Kernels) {
    assignSpaces(F);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      // SPIR-V has no form for most of these, and no driver needs them.
      I.dropPoisonGeneratingAnnotations();
      I.dropUnknownNonDebugMetadata();
      if (isa<FPMathOperator>(I))
        I.copyFastMathFlags(FastMathFlags());
      if (Value *Plain = expanded(I)) {
        I.replaceAllUsesWith(Plain);
        I.eraseFromParent();
      }
    }
  }
}

/// The back end has one table for the whole process. It keeps the labels of
/// past modules in there by the address of their machine functions, and would
/// give them to a new function at the same address. So those are never freed.
void withSpirvPasses(function_ref<void(legacy::PassManager &)> Run) {
  struct Keeper : legacy::PassManager {
    void add(Pass *New) override {
      if (New->getPassName() == "Free MachineFunction")
        delete New;
      else
        legacy::PassManager::add(New);
    }
  };
  static std::mutex Table;
  std::lock_guard Lock(Table);
  auto *Passes = new Keeper;
  BuryPointer(Passes);
  Run(*Passes);
}

} // namespace polyloom
