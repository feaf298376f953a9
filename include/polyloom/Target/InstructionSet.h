// An InstructionSet is what some new code needs of the processor. A function
// for baseline x86-64 may get variants for wider ones, which round as it does.

#ifndef POLYLOOM_TARGET_INSTRUCTIONSET_H
#define POLYLOOM_TARGET_INSTRUCTIONSET_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace polyloom {

/// Each includes those before it. Own is that of the nest's function.
enum class InstructionSet { Own, Avx2, Avx512 };

llvm::StringRef nameOf(InstructionSet Set);

/// Whether \p F has \p Setting, such as "-avx", among its target's features.
bool hasFeatureSetting(const llvm::Function &F, llvm::StringRef Setting);

/// Turns on the features of a list such as "avx,avx2".
void addFeatures(llvm::Function &F, llvm::StringRef List);

/// Whether nothing that the user has said of \p F rules out \p Set.
bool mayWiden(const llvm::Function &F, InstructionSet Set);

/// Has \p F, a complete function for baseline x86-64, compiled for \p Set.
void widen(llvm::Function &F, InstructionSet Set);

} // namespace polyloom

#endif
