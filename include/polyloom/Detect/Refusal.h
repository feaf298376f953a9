// Every reason for which a loop nest is not modelled.

#ifndef POLYLOOM_DETECT_REFUSAL_H
#define POLYLOOM_DETECT_REFUSAL_H

#include "llvm/IR/DebugLoc.h"

#include <string>

namespace llvm {
class Loop;
} // namespace llvm

namespace polyloom {

/// Where \p L is written.
llvm::DebugLoc locationOf(const llvm::Loop &L);

struct Refusal {
  enum Kind {
    OpaqueCall,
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
    UnboundedAccess,
    ErrnoAccess,
    AlwaysViolated,
    DisabledByPragma,
    ForcedReduction,
    Limit
  };
  Kind K;
  /// The place to blame.
  llvm::DebugLoc Loc;
  /// The callee, array or limit that the message names.
  std::string Subject;

  /// A stable identifier, such as "OpaqueCall".
  llvm::StringRef name() const;
  /// The cause and, where there is one, the remedy.
  std::string message() const;
};

} // namespace polyloom

#endif
