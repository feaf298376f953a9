// Pointers are those into one object, with what is done with them.

#ifndef POLYLOOM_DETECT_POINTERS_H
#define POLYLOOM_DETECT_POINTERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instruction.h"

namespace polyloom {

class Pointers {
public:
  /// Does not look at the users that \p Matters rejects.
  Pointers(const llvm::Instruction &Object,
           llvm::function_ref<bool(const llvm::Instruction &)> Matters);

  /// The object itself is the first. Some are integers.
  llvm::SmallSetVector<const llvm::Value *, 16> All;
  /// The instructions that read, write or release the object, or pass it to a
  /// routine.
  llvm::SmallVector<const llvm::Instruction *> Uses;
  /// Whether anything else could tell its address.
  bool Escapes = false;

private:
  int timesIn(const llvm::Value *V, unsigned Depth = 4) const;
};

} // namespace polyloom

#endif
