// A Refusal is the reason for which a loop nest is not modelled.

#ifndef POLYLOOM_DETECT_REFUSAL_H
#define POLYLOOM_DETECT_REFUSAL_H

#include "llvm/IR/DebugLoc.h"

#include <string>

namespace llvm {
class Loop;
class Module;
} // namespace llvm

namespace polyloom {

/// Where \p L is written.
llvm::DebugLoc locationOf(const llvm::Loop &L);

struct Refusal {
  enum Kind {
    OpaqueCall,
    UninlinedCall,
    InlineAssembly,
    VolatileAccess,
    AtomicAccess,
    StrictFloatingPoint,
    X87Arithmetic,
    UnsupportedInstruction,
    UnsupportedType,
    IrregularControlFlow,
    DataDependentExit,
    UncountableLoop,
    DataDependentCheck,
    ConditionalNest,
    UnknownBase,
    ConditionalRow,
    UnboundedAccess,
    ErrnoAccess,
    AlwaysViolated,
    DisabledByPragma,
    ForcedReduction,
    FoldedConstants,
    UnfusedSum,
    SignOfZero,
    VectorLibrary,
    FillsOnce,
    OtherOptions,
    SingleLoop,
    Limit,
    InternalError
  };
  Kind K;
  /// The place to blame.
  llvm::DebugLoc Loc;
  /// The callee, array or limit that the message names.
  std::string Subject;

  /// A stable identifier, such as "OpaqueCall".
  llvm::StringRef name() const;
  /// The cause and, where there is one that keeps the meaning of the program,
  /// the remedy in the language of \p M.
  std::string message(const llvm::Module &M) const;
};

} // namespace polyloom

#endif
