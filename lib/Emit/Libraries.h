// Libraries fits the embedded runtime, which is written for Linux's C library,
// to that of other systems.

#ifndef POLYLOOM_EMIT_LIBRARIES_H
#define POLYLOOM_EMIT_LIBRARIES_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace polyloom {

/// Gives the declarations of \p Runtime the names that they have on its target.
void renameForSystem(llvm::Module &Runtime);

/// The answer, if \p Call asks which system it runs on.
llvm::Value *answerTo(const llvm::CallInst &Call);

/// Declares in \p M the library's function \p Like. If that is weak, a link
/// without it succeeds, except with MinGW.
llvm::Function *declareLike(const llvm::Function &Like, llvm::Module &M);

} // namespace polyloom

#endif
