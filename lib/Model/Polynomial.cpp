#include "polyloom/Model/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

constexpr size_t MaxTerms = 96, MaxDegree = 8;

void Polynomial::add(const Monomial &M, int64_t Coefficient) {
  if (Coefficient == 0)
    return;
  int64_t Sum = 0;
  if (AddOverflow(coefficient(M), Coefficient, Sum) || Sum == INT64_MIN ||
      Terms.size() > MaxTerms || M.size() > MaxDegree)
    throw PolynomialOverflow();
  if (Sum == 0)
    Terms.erase(M);
  else
    Terms[M] = Sum;
}

Polynomial Polynomial::term(const Monomial &M, int64_t Coefficient) {
  Polynomial P;
  P.add(M, Coefficient);
  return P;
}

Polynomial &Polynomial::operator+=(const Polynomial &Other) {
  for (const auto &[M, C] : Other)
    add(M, C);
  return *this;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Product;
  for (const auto &[MA, CA] : A)
    for (const auto &[MB, CB] : B) {
      Monomial M = MA;
      M.append(MB);
      sort(M);
      int64_t C = 0;
      if (MulOverflow(CA, CB, C))
        throw PolynomialOverflow();
      Product.add(M, C);
    }
  return Product;
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (Terms.size() != Terms.count({}))
    return std::nullopt;
  return coefficient({});
}

std::optional<unsigned> Polynomial::asAtom() const {
  if (Terms.size() != 1 || begin()->first.size() != 1 || begin()->second != 1)
    return std::nullopt;
  return begin()->first[0];
}

int64_t Polynomial::coefficient(const Monomial &M) const {
  auto Found = Terms.find(M);
  return Found == Terms.end() ? 0 : Found->second;
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &[M, C] : Terms)
    Divisor = std::gcd(Divisor, C);
  return Divisor;
}

Polynomial Polynomial::divided(int64_t Divisor) const {
  Polynomial Quotient;
  for (const auto &[M, C] : Terms)
    Quotient.add(M, C / Divisor);
  return Quotient;
}

bool Polynomial::anyAtom(function_ref<bool(unsigned)> Test) const {
  return any_of(Terms, [&](const auto &T) { return any_of(T.first, Test); });
}

Polynomial Polynomial::termsWith(function_ref<bool(unsigned)> Test) const {
  Polynomial Part;
  for (const auto &[M, C] : Terms)
    if (any_of(M, Test))
      Part.add(M, C);
  return Part;
}

Polynomial Polynomial::factorOf(const Monomial &Divisor) const {
  Polynomial Factor;
  for (const auto &[M, C] : Terms) {
    Monomial Rest;
    std::set_difference(M.begin(), M.end(), Divisor.begin(), Divisor.end(),
                        std::back_inserter(Rest));
    if (Rest.size() + Divisor.size() == M.size())
      Factor.add(Rest, C);
  }
  return Factor;
}

Polynomial Polynomial::substituted(unsigned Atom,
                                   const Polynomial &Value) const {
  Polynomial Result;
  for (const auto &[M, C] : Terms) {
    Polynomial Product = C;
    for (unsigned A : M)
      Product = Product * (A == Atom ? Value : atom(A));
    Result += Product;
  }
  return Result;
}

double Polynomial::evaluate(function_ref<double(unsigned)> ValueOf) const {
  double Sum = 0;
  for (const auto &[M, C] : Terms) {
    auto Product = static_cast<double>(C);
    for (unsigned A : M)
      Product *= ValueOf(A);
    Sum += Product;
  }
  return Sum;
}

std::string Polynomial::str(function_ref<std::string(unsigned)> NameOf) const {
  std::string Text;
  for (const auto &[M, C] : reverse(Terms)) {
    if (!Text.empty())
      Text += C < 0 ? " - " : " + ";
    else if (C < 0)
      Text += "-";
    std::string Product =
        std::abs(C) != 1 || M.empty() ? std::to_string(std::abs(C)) : "";
    for (unsigned A : M)
      Product += (Product.empty() ? "" : " * ") + NameOf(A);
    Text += Product;
  }
  return Text.empty() ? "0" : Text;
}

} // namespace polyloom
