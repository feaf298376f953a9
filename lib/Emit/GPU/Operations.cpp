#include "Operations.h"

#include "Grid.h"
#include "polyloom/Model/AnyZero.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polyloom {

/// Whether IEEE 754 or integer arithmetic fixes every bit of the result.
static bool isExact(const CallInst &Call) {
  Intrinsic::ID Id = Call.getIntrinsicID();
  // Of two zeros, the device may pick the other; but in fmax(x, 0) all take +0.
  if (is_contained<Intrinsic::ID>(
          {Intrinsic::minnum, Intrinsic::maxnum, MinimumNum, MaximumNum}, Id))
    return Call.hasNoSignedZeros() || Call.getMetadata(AnyZeroMark) ||
           any_of(Call.args(), [&](const Use &U) {
             const auto *C = dyn_cast<ConstantFP>(U);
             return C && !C->isNaN() &&
                    (!C->isZero() ||
                     (Id == Intrinsic::maxnum && !C->isNegative()));
           });
  static const Intrinsic::ID Exact[] = {
      Intrinsic::fmuladd,   Intrinsic::fma,       Intrinsic::fabs,
      Intrinsic::sqrt,      Intrinsic::copysign,  Intrinsic::minimum,
      Intrinsic::maximum,   Intrinsic::floor,     Intrinsic::ceil,
      Intrinsic::trunc,     Intrinsic::rint,      Intrinsic::nearbyint,
      Intrinsic::roundeven, Intrinsic::round,     Intrinsic::is_fpclass,
      Intrinsic::abs,       Intrinsic::fshl,      Intrinsic::fshr,
      Intrinsic::ctpop,     Intrinsic::ctlz,      Intrinsic::cttz,
      Intrinsic::bswap,     Intrinsic::bitreverse};
  return isa<MinMaxIntrinsic, SaturatingInst, CmpIntrinsic>(Call) ||
         is_contained(Exact, Id);
}

/// Why the operation \p N cannot run on the device, or nothing.
static std::string objectionTo(const Node &N, const Options &Opts) {
  const Instruction &I = *N.Operation;
  if (I.getOpcode() == Instruction::FRem)
    return "the GPU has no exact floating-point remainder";
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || isExact(*Call) || isCheckedRoot(N))
    return "";
  std::string Name = "'" + demangle(mathNameOf(*Call)) + "'";
  if (!N.Math.has(MathFunction::InLibdevice))
    return "it calls " + Name + ", which has no exact form on the GPU";
  if (!Call->hasApproxFunc() || Call->mayWriteToMemory())
    return "the GPU's " + Name +
           " gives other bits; -fapprox-func -fno-math-errno allows that";
  if (Opts.Api == GpuApi::Cuda && !sys::fs::is_regular_file(Opts.Libdevice))
    return Name + " needs CUDA's libdevice, which is not at " + Opts.Libdevice +
           "; set -polyloom-gpu-libdevice";
  return "";
}

void screenOperations(const Scop &S, const Options &Opts) {
  for (const Statement &Stmt : S.Statements)
    for (const Node &N : Stmt.Nodes) {
      if (N.Operation)
        if (std::string Why = objectionTo(N, Opts); !Why.empty())
          throw Unsupported(Why);
      unsigned Bits = N.Ty->isIntegerTy() ? N.Ty->getIntegerBitWidth() : 0;
      if (N.Ty->isFloatTy() || N.Ty->isDoubleTy() || N.Ty->isPointerTy() ||
          (Opts.Api == GpuApi::Cuda
               ? Bits && Bits <= 64
               : is_contained({1U, 8U, 16U, 32U, 64U}, Bits)))
        continue;
      std::string Name;
      raw_string_ostream(Name) << *N.Ty;
      throw Unsupported("kernels cannot have the type '" + Name + "'");
    }
}

HostArithmetic HostArithmetic::of(const Function &F) {
  const Triple &Host = tripleOf(*F.getParent());
  if (Host.isAArch64())
    return {true};
  std::string Problem;
  const Target *X86 = TargetRegistry::lookupTarget(asArgument(Host), Problem);
  if (!X86)
    throw Unsupported(Problem);
  std::unique_ptr<MCSubtargetInfo> Features(
      subtargetOf(*X86, Host, F.getFnAttribute("target-cpu").getValueAsString(),
                  F.getFnAttribute("target-features").getValueAsString()));
  return {Features->checkFeatures("+fma") || Features->checkFeatures("+fma4")};
}

static std::string libraryNameOf(const CallInst &Call) {
  std::string Name(mathNameOf(Call));
  bool IsFloat = Call.getType()->isFloatTy();
  if (!isForOpenCl(*Call.getModule()))
    return "__nv_" + Name + (IsFloat ? "f" : "");
  return "_Z" + std::to_string(Name.size()) + Name +
         std::string(Call.arg_size(), IsFloat ? 'f' : 'd');
}

static Value *lowered(CallInst &Call, const HostArithmetic &Like,
                      Value *Errors) {
  IRBuilder<> B(&Call);
  if (isa<FPMathOperator>(Call))
    B.setFastMathFlags(Call.getFastMathFlags());
  SmallVector<Value *, 3> Operands(Call.args());
  Type *Ty = Call.getType();
  Intrinsic::ID Id = Call.getIntrinsicID();
  // Only square roots pass the screen if they set errno.
  if (Call.mayWriteToMemory()) {
    Value *Negative = B.CreateFCmpOLT(Operands[0], ConstantFP::getZero(Ty));
    IRBuilder<>(SplitBlockAndInsertIfThen(Negative, &Call, false))
        .CreateStore(B.getInt16(0xffff), Errors);
    B.SetInsertPoint(&Call);
    Id = Intrinsic::sqrt;
  } else if (Id == Intrinsic::fmuladd && Like.Fuses) {
    Id = Intrinsic::fma;
  } else if (Id == Intrinsic::fmuladd) {
    return B.CreateFAdd(B.CreateFMul(Operands[0], Operands[1]), Operands[2]);
  } else if (!isExact(Call)) {
    return B.CreateCall(Call.getModule()->getOrInsertFunction(
                            libraryNameOf(Call), Call.getFunctionType()),
                        Operands);
  }
  return B.CreateIntrinsic(Ty, Id, Operands);
}

void lowerOperations(Function &Kernel, const HostArithmetic &Like,
                     Value *Errors) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(Kernel)))) {
    I->setDebugLoc(DebugLoc());
    if (!Like.Fuses && isa<FPMathOperator>(I))
      I->setHasAllowContract(false);
    // By itself, that makes no host approximate a quotient or a root.
    if (isa<FPMathOperator>(I) && !I->hasAllowReassoc())
      I->setHasApproxFunc(false);
    auto *Call = dyn_cast<CallInst>(I);
    if (Call && !Call->isInlineAsm() &&
        Call->getCalledFunction()->getParent() != Kernel.getParent()) {
      Call->replaceAllUsesWith(lowered(*Call, Like, Errors));
      Call->eraseFromParent();
    }
  }
}

void keepChoices(Function &Kernel) {
  for (Instruction &I : instructions(Kernel))
    if (isa<SelectInst>(I) && isa<FPMathOperator>(I) && !I.hasNoSignedZeros() &&
        isa<FCmpInst>(I.getOperand(0)))
      I.setOperand(0, new FreezeInst(I.getOperand(0), "", I.getIterator()));
}

} // namespace polyloom
