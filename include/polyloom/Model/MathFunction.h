// A MathFunction is a function of the C library, or an intrinsic, of which the
// model knows more than its attributes say.

#ifndef POLYLOOM_MODEL_MATHFUNCTION_H
#define POLYLOOM_MODEL_MATHFUNCTION_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

namespace polyloom {

struct MathFunction {
  enum Property : unsigned {
    /// The result has one right value, whoever computes it.
    CorrectlyRounded = 1,
    /// Both zeros give the same result.
    IgnoresZeroSign = 2,
    /// It never sets errno to ERANGE, and never to EDOM.
    NoRangeError = 4,
    NoDomainError = 8,
    /// CUDA's libdevice approximates it.
    InLibdevice = 16,
    /// This call allows the other bits of -fveclib's routine for it.
    InVectorLibrary = 32
  };
  /// Its forms, each of which may be absent.
  llvm::Intrinsic::ID Intrinsic = llvm::Intrinsic::not_intrinsic;
  llvm::LibFunc Double = llvm::NotLibFunc, Float = llvm::NotLibFunc;
  unsigned Properties = 0;

  bool has(Property P) const { return Properties & P; }
};

/// The function that \p I calls. It has no forms or properties if that is any
/// other, as is the program's own `sqrt`, and any under -fno-builtin.
MathFunction mathFunctionOf(const llvm::Instruction &I,
                            const llvm::TargetLibraryInfo &Library);

/// The callee's name without its types, for messages and symbols.
llvm::StringRef mathNameOf(const llvm::CallInst &Call);

} // namespace polyloom

#endif
