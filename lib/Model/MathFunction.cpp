#include "polyloom/Model/MathFunction.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polyloom {

static ArrayRef<MathFunction> knownMathFunctions() {
  constexpr unsigned Exact = MathFunction::CorrectlyRounded,
                     Even = MathFunction::IgnoresZeroSign,
                     Domain = MathFunction::NoRangeError,
                     Range = MathFunction::NoDomainError,
                     Device = MathFunction::InLibdevice;
  constexpr Intrinsic::ID None = Intrinsic::not_intrinsic;
  static constexpr MathFunction Table[] = {
      {Intrinsic::acos, LibFunc_acos, LibFunc_acosf, Domain | Device},
      {None, LibFunc_acosh, LibFunc_acoshf, Domain | Device},
      {Intrinsic::arithmetic_fence, NotLibFunc, NotLibFunc, Exact},
      {Intrinsic::asin, LibFunc_asin, LibFunc_asinf, Domain | Device},
      {None, LibFunc_asinh, LibFunc_asinhf, Device},
      {Intrinsic::atan, LibFunc_atan, LibFunc_atanf, Range | Device},
      {Atan2, LibFunc_atan2, LibFunc_atan2f, Device},
      {None, LibFunc_atanh, LibFunc_atanhf, Device},
      {Intrinsic::canonicalize, NotLibFunc, NotLibFunc, Exact},
      {None, LibFunc_cbrt, LibFunc_cbrtf, Device},
      {Intrinsic::ceil, LibFunc_ceil, LibFunc_ceilf, Exact},
      {Intrinsic::copysign, LibFunc_copysign, LibFunc_copysignf, Exact},
      {Intrinsic::cos, LibFunc_cos, LibFunc_cosf, Even | Domain | Device},
      {Intrinsic::cosh, LibFunc_cosh, LibFunc_coshf, Even | Range | Device},
      {None, LibFunc_erf, LibFunc_erff, Range | Device},
      {Intrinsic::exp, LibFunc_exp, LibFunc_expf, Even | Range | Device},
      {Intrinsic::exp10, LibFunc_exp10, LibFunc_exp10f, Even | Range | Device},
      {Intrinsic::exp2, LibFunc_exp2, LibFunc_exp2f, Even | Range | Device},
      {None, LibFunc_expm1, LibFunc_expm1f, Range | Device},
      {Intrinsic::fabs, LibFunc_fabs, LibFunc_fabsf, Exact | Even},
      {Intrinsic::floor, LibFunc_floor, LibFunc_floorf, Exact},
      {Intrinsic::fma, NotLibFunc, NotLibFunc, Exact},
      {None, LibFunc_fmod, LibFunc_fmodf, Exact},
      {None, Hypot, HypotF, Range | Device},
      {Intrinsic::ldexp, LibFunc_ldexp, LibFunc_ldexpf, Exact},
      {Intrinsic::log, LibFunc_log, LibFunc_logf, Even | Device},
      {Intrinsic::log10, LibFunc_log10, LibFunc_log10f, Device},
      {None, LibFunc_log1p, LibFunc_log1pf, Device},
      {Intrinsic::log2, LibFunc_log2, LibFunc_log2f, Device},
      {Intrinsic::maximum, NotLibFunc, NotLibFunc, Exact},
      {MaximumNum, NotLibFunc, NotLibFunc, Exact},
      {Intrinsic::minimum, NotLibFunc, NotLibFunc, Exact},
      {MinimumNum, NotLibFunc, NotLibFunc, Exact},
      {Intrinsic::nearbyint, LibFunc_nearbyint, LibFunc_nearbyintf, Exact},
      {Intrinsic::pow, LibFunc_pow, LibFunc_powf, Device},
      {None, LibFunc_remainder, LibFunc_remainderf, Exact},
      {Intrinsic::rint, LibFunc_rint, LibFunc_rintf, Exact},
      {Intrinsic::round, LibFunc_round, LibFunc_roundf, Exact},
      {Intrinsic::roundeven, LibFunc_roundeven, LibFunc_roundevenf, Exact},
      {Intrinsic::sin, LibFunc_sin, LibFunc_sinf, Domain | Device},
      {Intrinsic::sinh, LibFunc_sinh, LibFunc_sinhf, Range | Device},
      {Intrinsic::sqrt, LibFunc_sqrt, LibFunc_sqrtf, Exact | Domain},
      {Intrinsic::tan, LibFunc_tan, LibFunc_tanf, Device},
      {Intrinsic::tanh, LibFunc_tanh, LibFunc_tanhf, Range | Device},
      {Intrinsic::trunc, LibFunc_trunc, LibFunc_truncf, Exact},
  };
  return Table;
}

/// TargetLibraryInfo has no entry for erfc, which is there wherever erf is.
static bool isErfc(const CallInst &Call, const TargetLibraryInfo &Library) {
  Type *Ty = Call.getType();
  return mathNameOf(Call) == "erfc" && !Call.isNoBuiltin() &&
         Library.has(LibFunc_erf) && Ty->isFloatingPointTy() &&
         Call.getFunctionType() == FunctionType::get(Ty, {Ty}, false);
}

MathFunction mathFunctionOf(const Instruction &I,
                            const TargetLibraryInfo &Library) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclarationForLinker())
    return {};
  if (isErfc(*Call, Library))
    return {Intrinsic::not_intrinsic, NotLibFunc, NotLibFunc,
            MathFunction::NoDomainError | MathFunction::InLibdevice};
  LibFunc Id = NotLibFunc;
  bool InLibrary = Library.getLibFunc(*Call, Id) && Library.has(Id);
  for (MathFunction F : knownMathFunctions())
    if (InLibrary ? Id == F.Double || Id == F.Float
                  : F.Intrinsic && F.Intrinsic == Callee->getIntrinsicID()) {
      // The back end makes the call of the routine from the vector intrinsic.
      if (!InLibrary && !F.has(MathFunction::CorrectlyRounded) &&
          isa<FPMathOperator>(Call) && Call->hasApproxFunc() &&
          Library.isFunctionVectorizable(Callee->getName()))
        F.Properties |= MathFunction::InVectorLibrary;
      return F;
    }
  return {};
}

StringRef mathNameOf(const CallInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (Name.consume_front("llvm."))
    return Name.split('.').first;
  if (Call.getType()->isFloatTy())
    Name.consume_back("f");
  return Name;
}

} // namespace polyloom
