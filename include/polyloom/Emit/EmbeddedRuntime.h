// The embedded runtime is the C of lib/Runtime/Embedded, which the plugin holds
// as bitcode. New code calls its functions by name, and linking then inlines
// each call. So the C takes the target, the sanitizers, the hardening, the
// section and the debug location of its caller, and adds no function to a
// module unless it is asked to share one.

#ifndef POLYLOOM_EMIT_EMBEDDEDRUNTIME_H
#define POLYLOOM_EMIT_EMBEDDEDRUNTIME_H

#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

/// Calls the runtime's function \p Name. Its Int is i64, and its Bool is i1.
llvm::Value *callEmbedded(CodeBuilder &B, llvm::StringRef Name,
                          llvm::Type *Result,
                          llvm::ArrayRef<llvm::Value *> Arguments);

inline void callEmbedded(CodeBuilder &B, llvm::StringRef Name,
                         llvm::ArrayRef<llvm::Value *> Arguments) {
  callEmbedded(B, Name, B.getVoidTy(), Arguments);
}

/// The same through a function that all callers with the same attributes share.
/// linkSharedRuntime() defines it, with the convention of the call.
llvm::CallInst *callShared(CodeBuilder &B, llvm::StringRef Name,
                           llvm::Type *Result,
                           llvm::ArrayRef<llvm::Value *> Arguments);

/// Memory from malloc, without a trace in errno. Null if \p Bytes, an Int,
/// cannot be had, as in a program that is linked without the C library.
inline llvm::Value *allocate(CodeBuilder &B, llvm::Value *Bytes) {
  return callEmbedded(B, "allocate", B.getPtrTy(), Bytes);
}

inline void release(CodeBuilder &B, llvm::Value *Memory) {
  callEmbedded(B, "release", Memory);
}

/// Inlines all calls of the runtime in \p M, whose callers must be complete. It
/// reads only the functions that are called, and no bitcode at all if there are
/// none.
void linkEmbeddedRuntime(llvm::Module &M);
/// This comes last, once for each module.
void linkSharedRuntime(llvm::Module &M);

} // namespace polyloom

#endif
