// The checks before the new version.

#ifndef POLYLOOM_DISPATCH_GUARD_H
#define POLYLOOM_DISPATCH_GUARD_H

#include "polyloom/Emit/SizeTest.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

/// The bytes from Low up to High that an array, or one of its rows, lies in.
struct Span {
  unsigned ArrayId;
  llvm::Value *Base, *Low, *High;
};

/// Writes checks, each of which returns from the function if it fails. The
/// result is not zero; in a profile, one more than the index in reasons().
class Guard {
public:
  Guard(Values &V, const Options &Opts) : V(V), B(V.B), S(V.S), Opts(Opts) {}

  /// Checks the assumptions, that one of \p Tests passes if there are any, as
  /// early as it can, and overlap.
  void emit(llvm::ArrayRef<SizeTest> Tests);
  /// Fails unless \p Holds, and unless all checked arithmetic was exact.
  void require(llvm::Value *Holds, const std::string &Reason);
  /// \p X times \p Y, small enough to be added to others like it.
  llvm::Value *checkedProduct(llvm::Value *X, llvm::Value *Y);

  /// How many spans the arrays that pass \p Wanted have, and each of them.
  llvm::Value *countSpans(llvm::function_ref<bool(const Array &)> Wanted);
  void forSpans(llvm::function_ref<bool(const Array &)> Wanted,
                llvm::function_ref<void(const Span &)> Each);

  llvm::ArrayRef<std::string> reasons() const { return Reasons; }
  static constexpr unsigned TooSmall = 1;

private:
  llvm::Value *checked(const Polynomial &P);
  llvm::Value *isWithin(llvm::Value *X, int64_t Limit);
  llvm::Value *holds(const Assumption &A);
  void measure(unsigned ArrayId);
  void checkColumn(unsigned Id);
  void checkMagnitude(const Magnitude &Limit);
  void checkPairs();
  void checkRows();

  /// Offsets from the chosen pointer, and the range of the choice.
  struct Measures {
    llvm::Value *Low, *High, *FirstRow, *Rows;
  };

  Values &V;
  CodeBuilder &B;
  const Scop &S;
  const Options &Opts;
  std::vector<std::string> Reasons = {"the loops are too short"};
  llvm::Value *Exact = B.getTrue();
  std::map<unsigned, Measures> Sizes;
};

} // namespace polyloom

#endif
