// Memory from malloc, without a trace in errno.

#ifndef POLYLOOM_EMIT_HEAP_H
#define POLYLOOM_EMIT_HEAP_H

#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

llvm::Value *getErrno(CodeBuilder &B);
void setErrno(CodeBuilder &B, llvm::Value *New);
/// Runs \p Calls, and then gives errno its old value.
void keepingErrno(CodeBuilder &B, CodeBuilder::Body Calls);

/// Null if \p Bytes, a 64-bit number, cannot be had, as in a program that is
/// linked without the C library.
llvm::Value *allocate(CodeBuilder &B, llvm::Value *Bytes);
void release(CodeBuilder &B, llvm::Value *Memory);

} // namespace polyloom

#endif
