// Calls of the functions in lib/Runtime/GPU/Interface.h.

#ifndef POLYLOOM_EMIT_GPU_GPUCALLS_H
#define POLYLOOM_EMIT_GPU_GPUCALLS_H

#include "polyloom/Emit/CodeBuilder.h"

#include "llvm/IR/Module.h"

namespace polyloom {

inline llvm::CallInst *callRuntime(CodeBuilder &B, llvm::StringRef Name,
                                   llvm::Type *Result,
                                   llvm::ArrayRef<llvm::Value *> Arguments,
                                   llvm::StringRef Api = "gpu") {
  llvm::SmallVector<llvm::Type *> Types(
      llvm::map_range(Arguments, std::mem_fn(&llvm::Value::getType)));
  llvm::CallInst *Call =
      B.CreateCall(B.module().getOrInsertFunction(
                       ("polyloom_" + Api + "_" + Name).str(),
                       llvm::FunctionType::get(Result, Types, false)),
                   Arguments);
  Call->setDoesNotThrow();
  return Call;
}

} // namespace polyloom

#endif
