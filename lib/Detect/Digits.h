// A flat loop stands for a nest: it takes its counter apart by quotients and
// remainders, as OpenMP's collapse does. Those are runs of the counter's digits
// in a mixed radix.

#ifndef POLYLOOM_DETECT_DIGITS_H
#define POLYLOOM_DETECT_DIGITS_H

#include "polyloom/Model/Polynomial.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// All of this holds if the premises do, each radix is positive, and neither
/// the counter nor the product of the radices is negative or reaches Limit.
struct Digits {
  static constexpr int64_t Limit = int64_t(1) << 31;

  /// The number that the digits from First up to End form, with zeros for those
  /// from there up to Padded.
  struct Run {
    unsigned First, End, Padded;
  };

  /// The atoms of the polynomials: invariants, taken as signed numbers.
  llvm::SmallVector<llvm::Value *> Atoms;
  /// The counter in the first iteration. It rises by one.
  Polynomial Start;
  /// Of each digit after the first, which is the most significant.
  llvm::SmallVector<Polynomial, 2> Radices;
  llvm::MapVector<llvm::Instruction *, Run> Runs;
  /// Invariants that must equal these polynomials, in 64 bits.
  llvm::MapVector<llvm::Value *, Polynomial> Premises;
};

/// The constant that the header PHI \p Phi of \p L adds in each iteration.
std::optional<int64_t> constantStepOf(const llvm::PHINode &Phi,
                                      const llvm::Loop &L);

/// Nothing unless \p L is flat. This is cheap and changes nothing.
std::optional<Digits> digitsOf(const llvm::Loop &L);

} // namespace polyloom

#endif
