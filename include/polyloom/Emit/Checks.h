// Checks are the early exits of new code: tests at run time that give up
// before anything has changed, each for a reason that users can be told. They
// include that index arithmetic has not overflowed.

#ifndef POLYLOOM_EMIT_CHECKS_H
#define POLYLOOM_EMIT_CHECKS_H

#include "polyloom/Emit/CodeBuilder.h"

#include <functional>
#include <string>
#include <vector>

namespace polyloom {

class Checks {
public:
  using Value = llvm::Value;

  /// A check that fails returns 1 from the function, or if \p Numbered the
  /// number of its reason, which is one more than its index in reasons().
  Checks(CodeBuilder &B, bool Numbered) : B(B), Numbered(Numbered) {}
  /// Checks that follow \p Before, and whose reasons follow its reasons. One
  /// that fails branches to \p Next, an empty block, where failure() holds what
  /// it would have returned.
  Checks(const Checks &Before, llvm::BasicBlock *Next);

  /// Fails unless \p Holds, and unless all checked arithmetic was exact.
  void require(Value *Holds, const std::string &Reason);
  /// \p X times \p Y, small enough to be added to others like it.
  Value *checkedProduct(Value *X, Value *Y);

  llvm::ArrayRef<std::string> reasons() const { return Reasons; }
  llvm::PHINode *failure() const { return Failed; }

  /// If set, emits what a failure must undo before it returns.
  std::function<void()> BeforeReturn;

protected:
  Value *isWithin(Value *X, int64_t Limit);

  CodeBuilder &B;
  std::vector<std::string> Reasons;

private:
  bool Numbered;
  llvm::PHINode *Failed = nullptr;
  Value *Exact = B.getTrue();
};

} // namespace polyloom

#endif
