// An Outline is a function under construction whose parameters are not yet
// known.

#ifndef POLYLOOM_EMIT_OUTLINE_H
#define POLYLOOM_EMIT_OUTLINE_H

#include "polyloom/Emit/Values.h"

#include "llvm/ADT/MapVector.h"

namespace polyloom {

/// Each value of the parent that the code asks for becomes a parameter. The
/// function is erased unless finish() is reached.
class Outline {
public:
  /// The function gets the target, sanitizers and debug info of \p Parent.
  Outline(llvm::Function &Parent, const llvm::Twine &Name, llvm::Type *Result,
          const llvm::DebugLoc &Loc);
  ~Outline();
  Outline(const Outline &) = delete;
  Outline &operator=(const Outline &) = delete;

  CodeBuilder &builder() { return B; }
  Bindings bindings();
  /// A parameter that follows the live-ins, by default a pointer.
  llvm::Value *extraParameter(llvm::Type *Ty = nullptr);
  /// Throws LimitExceeded if the function is too large to compile quickly.
  llvm::Function *finish(llvm::SmallVectorImpl<llvm::Value *> &LiveIns);

private:
  llvm::Function *Draft;
  CodeBuilder B;
  llvm::MapVector<llvm::Value *, std::unique_ptr<llvm::Argument>> Inputs;
  std::vector<std::unique_ptr<llvm::Argument>> Extras;
  llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *> Scopes;
};

} // namespace polyloom

#endif
