// The Guard checks at run time what the Scop assumes of its parameters and its
// arrays. Every new variant of the nest rests on that.

#ifndef POLYLOOM_DISPATCH_GUARD_H
#define POLYLOOM_DISPATCH_GUARD_H

#include "polyloom/Emit/Checks.h"
#include "polyloom/Emit/Values.h"
#include "polyloom/Plan/Precondition.h"
#include "polyloom/Support/Options.h"
#include "polyloom/Support/RunProfile.h"

namespace polyloom {

/// The bytes from Low up to High that an array, or one of its rows, lies in.
struct Span {
  unsigned ArrayId;
  llvm::Value *Base, *Low, *High;
};

class Guard : public Checks {
public:
  Guard(Values &V, const Options &Opts)
      : Checks(V.B, Opts.Profile), V(V), S(V.S), Opts(Opts) {
    Reasons = {TooShort};
  }

  /// Checks the assumptions, that one of \p Tests passes if there are any, as
  /// early as it can, and overlap. \p AtStage hears when the invariants of each
  /// stage may be computed.
  void emit(llvm::ArrayRef<SizeTest> Tests,
            llvm::function_ref<void(unsigned)> AtStage);

  /// Visits the spans of the arrays that pass \p Wanted.
  void forSpans(llvm::function_ref<bool(const Array &)> Wanted,
                llvm::function_ref<void(const Span &)> Each);

  /// The bytes from its base that an array in one piece lies in.
  IndexRange bytesOf(unsigned ArrayId);

  /// The first reason, and its number.
  static constexpr const char *TooShort = TooShortReason;
  static constexpr unsigned TooSmall = 1;

private:
  llvm::Value *checked(const Polynomial &P);
  llvm::Value *holds(const Assumption &A);
  Interval valuesOf(const Array &A, unsigned Dim);
  void measure(unsigned ArrayId);
  void checkColumn(unsigned Id);
  void checkMagnitude(const Magnitude &Limit);
  void checkRows();

  // Surveys.cpp
  void surveyTables();
  void surveyRange(const Table &T);
  void runPrologue();
  Interval surveyRun(const Table &T);

  // Pairs.cpp
  void checkPairs();
  llvm::Value *forGaps(unsigned X, unsigned Y,
                       llvm::function_ref<llvm::Value *(llvm::Value *)> Holds);
  llvm::Value *isAddressable(unsigned Id);
  llvm::Value *areSame(unsigned X, unsigned Y);
  bool mayInterleave(unsigned X, unsigned Y) const;
  llvm::Value *combOf(unsigned Id);

  /// Offsets from the chosen pointer, and the range of the choice.
  struct Measures {
    llvm::Value *Low, *High, *FirstRow, *Rows;
    /// For each subscript with a stride, the bytes of a step and of all.
    llvm::SmallVector<llvm::Value *, 3> Lengths, Reaches;
  };

  Values &V;
  const Scop &S;
  const Options &Opts;
  std::map<unsigned, Measures> Sizes;
};

} // namespace polyloom

#endif
