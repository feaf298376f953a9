// Memory from malloc, without a trace in errno.

#ifndef POLYLOOM_CODEGEN_HEAP_H
#define POLYLOOM_CODEGEN_HEAP_H

#include "Flow.h"

namespace polyloom {

llvm::Value *getErrno(Flow &B);
void setErrno(Flow &B, llvm::Value *New);
/// Runs \p Calls, and then gives errno its old value.
void keepingErrno(Flow &B, Flow::Body Calls);

/// Null if \p Bytes, a 64-bit number, cannot be had, as in a program that is
/// linked without the C library.
llvm::Value *allocate(Flow &B, llvm::Value *Bytes);
void release(Flow &B, llvm::Value *Memory);

} // namespace polyloom

#endif
