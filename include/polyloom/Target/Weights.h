// Features are counts of what some code does, and Weights are the cycles that
// one of each takes on a processor. A price is the sum of their products.

#ifndef POLYLOOM_TARGET_WEIGHTS_H
#define POLYLOOM_TARGET_WEIGHTS_H

#include "llvm/Support/JSON.h"

#include <array>

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace polyloom {

enum class Feature : unsigned {
#define WEIGHT(Name, Cycles) Name,
#define MODELLED WEIGHT
#define LATENCY(Name, Cycles)
#include "polyloom/Target/Weights.def"
  End
};

class Features {
public:
  Features() = default;
  Features(Feature F, double Count) { (*this)[F] = Count; }

  double &operator[](Feature F) { return Counts[unsigned(F)]; }
  double operator[](Feature F) const { return Counts[unsigned(F)]; }

  Features &operator+=(const Features &Other) {
    for (size_t Index = 0; Index < Counts.size(); ++Index)
      Counts[Index] += Other.Counts[Index];
    return *this;
  }
  friend Features operator+(Features A, const Features &B) { return A += B; }
  friend Features operator*(Features A, double Times) {
    for (double &Count : A.Counts)
      Count *= Times;
    return A;
  }

private:
  friend struct Weights;
  std::array<double, unsigned(Feature::End)> Counts = {};
};

struct Weights {
  /// Those of the table.
  Weights();
  /// Those of the processor \p Cpu, as far as LLVM knows it, for code of \p F
  /// in vectors of \p VectorBits.
  Weights(const llvm::Function &F, const llvm::TargetTransformInfo &TTI,
          llvm::StringRef Cpu, unsigned VectorBits, bool HasFma);

  Features Cycles;
  /// From the operands of an operation to its result.
  Features Latency;
  /// The instructions that can overlap.
  double Window;

  double price(const Features &Counted) const;
  /// Of two things that run side by side, the one that takes longer.
  Features slower(const Features &A, const Features &B) const {
    return price(A) < price(B) ? B : A;
  }
};

/// The count and the weight of each feature that occurs.
llvm::json::Object toJSON(const Features &Counted, const Weights &Costs);

} // namespace polyloom

#endif
