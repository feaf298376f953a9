// The processor's floating-point control register, on x86 and AArch64: the
// rounding mode, the treatment of denormals, and which exceptions trap.

#ifndef POLYLOOM_EMIT_FLOATCONTROL_H
#define POLYLOOM_EMIT_FLOATCONTROL_H

#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

llvm::Value *getFloatControl(CodeBuilder &B);
void setFloatControl(CodeBuilder &B, llvm::Value *State);

/// Whether no exception traps. It is true where there is no such register.
llvm::Value *trapsAreMasked(CodeBuilder &B);

} // namespace polyloom

#endif
