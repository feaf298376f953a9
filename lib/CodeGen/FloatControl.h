// The processor's floating-point control register, on x86 and AArch64: the
// rounding mode, the treatment of denormals, and which exceptions trap.

#ifndef POLYLOOM_CODEGEN_FLOATCONTROL_H
#define POLYLOOM_CODEGEN_FLOATCONTROL_H

#include "Flow.h"

namespace polyloom {

llvm::Value *getFloatControl(Flow &B);
void setFloatControl(Flow &B, llvm::Value *State);

/// Whether no exception traps. It is true where there is no such register.
llvm::Value *trapsAreMasked(Flow &B);

} // namespace polyloom

#endif
