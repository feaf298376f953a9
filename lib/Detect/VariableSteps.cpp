// Counts the loops whose step is known only at run time, and divides their
// counters by it.

#include "Symbols.h"

#include "Shape.h"

using namespace llvm;

namespace polyloom {

/// Adds to \p Form what it takes for Start + Slope * count to reach zero after
/// the count that is returned.
std::optional<Polynomial> Symbols::stepsUntil(ExitForm &Form,
                                              const Polynomial &Start,
                                              const Polynomial &Slope) {
  if (!Invariants.mayDivide() || !isInvariant(Start) || !isInvariant(Slope) ||
      !isAffine(Start) || !isAffine(Slope))
    return std::nullopt;
  // These also make parameters of their terms, which keeps the sums small.
  Form.OnEntry.push_back(make(Condition{Condition::NonNegative, Slope - 1}));
  Form.OnEntry.push_back(
      make(Condition{Condition::NonNegative, Slope - 1 - Start}));
  return Polynomial::atom(Invariants.ratio(Slope - 1 - Start, Slope));
}

/// A counter that steps by \p Divisor is a multiple of it. So is, by
/// assumption, the length of each row that is added to that.
std::optional<Symbol>
Symbols::dividedByStep(Symbol Dividend, const Symbol &Divisor, bool Remainder) {
  const Polynomial &Step = Divisor.P;
  if (!Invariants.mayDivide() || Step.size() != 1 || Step.asConstant() ||
      !isInvariant(Step) || !isAffine(Step) || hasData(Dividend.P))
    return std::nullopt;
  Polynomial Whole, Rows, Rest;
  for (const auto &[M, C] : Dividend.P) {
    Polynomial Term = Polynomial::term(M, C);
    if (std::optional<Polynomial> Times = divideExactly(Term, Step))
      Whole += *Times;
    else if (count_if(M, std::not_fn(isVariant)))
      Rows += Term;
    else
      Rest += Term;
  }
  if (isInvariant(Whole) || !isAffine(Rest) ||
      Rows.anyAtom([&](unsigned Id) { return isPointer(Id); }))
    return std::nullopt;

  Dividend.Requires.add(Divisor.Requires);
  for (const auto &[M, C] : Rows) {
    Polynomial Length = Polynomial::term(
        Monomial(make_filter_range(M, std::not_fn(isVariant))), 1);
    unsigned Groups = Invariants.exactRatio(Length, Step);
    Dividend.Requires.add(Need{Length});
    Dividend.Requires.add(Need{0, std::nullopt, nullptr, Groups});
    Whole += Polynomial::term(Monomial(make_filter_range(M, isVariant)), C) *
             Polynomial::atom(Groups);
  }
  for (const Polynomial &P : {Whole, Rest, Step - 1 - Rest})
    Dividend.Requires.add(Need{P});
  Dividend.P = Remainder ? Rest : Whole;
  Dividend.Exact = true;
  return Dividend;
}

} // namespace polyloom
