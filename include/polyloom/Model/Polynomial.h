// A Polynomial has integer coefficients, and numbered atoms as its variables.

#ifndef POLYLOOM_MODEL_POLYNOMIAL_H
#define POLYLOOM_MODEL_POLYNOMIAL_H

#include "polyloom/Support/Failure.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace polyloom {

/// A product of atoms, sorted. The empty product is 1.
using Monomial = llvm::SmallVector<unsigned, 4>;

/// Thrown when a coefficient, the degree or the number of terms grows too big.
struct PolynomialOverflow : LimitExceeded {
  PolynomialOverflow() : LimitExceeded("its index arithmetic is too large") {}
};

class Polynomial {
public:
  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  static Polynomial atom(unsigned Atom) { return term({Atom}, 1); }
  static Polynomial term(const Monomial &M, int64_t Coefficient);

  Polynomial &operator+=(const Polynomial &Other);
  Polynomial &operator-=(const Polynomial &Other) { return *this += -Other; }
  Polynomial operator-() const { return *this * -1; }
  friend Polynomial operator+(Polynomial A, const Polynomial &B) {
    return A += B;
  }
  friend Polynomial operator-(Polynomial A, const Polynomial &B) {
    return A -= B;
  }
  friend Polynomial operator*(const Polynomial &A, const Polynomial &B);
  bool operator==(const Polynomial &O) const { return Terms == O.Terms; }
  bool operator!=(const Polynomial &O) const { return Terms != O.Terms; }
  bool operator<(const Polynomial &O) const { return Terms < O.Terms; }

  /// Iterates over the pairs of monomial and non-zero coefficient.
  auto begin() const { return Terms.begin(); }
  auto end() const { return Terms.end(); }
  size_t size() const { return Terms.size(); }

  bool isZero() const { return Terms.empty(); }
  std::optional<int64_t> asConstant() const;
  std::optional<unsigned> asAtom() const;
  int64_t coefficient(const Monomial &M) const;
  /// The greatest common divisor of the coefficients; 0 for zero.
  int64_t content() const;
  /// Divides each coefficient by \p Divisor, which must divide content().
  Polynomial divided(int64_t Divisor) const;

  bool anyAtom(llvm::function_ref<bool(unsigned)> Test) const;
  /// The sum of the terms that have an atom which passes \p Test.
  Polynomial termsWith(llvm::function_ref<bool(unsigned)> Test) const;
  /// The terms that are multiples of \p M, divided by it.
  Polynomial factorOf(const Monomial &M) const;
  Polynomial substituted(unsigned Atom, const Polynomial &Value) const;

  double evaluate(llvm::function_ref<double(unsigned)> ValueOf) const;
  std::string str(llvm::function_ref<std::string(unsigned)> NameOf) const;

private:
  void add(const Monomial &M, int64_t Coefficient);

  std::map<Monomial, int64_t> Terms;
};

} // namespace polyloom

#endif
