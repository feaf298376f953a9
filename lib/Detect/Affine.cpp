#include "Affine.h"

#include "Shape.h"

#include <cmath>

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxPieces = 32;

static const char *reasonFor(Assumption::Kind K) {
  static const char *const Reasons[] = {
      "a loop has no iterations", "a hoisted load may not be reached",
      "an index or bound wraps around", "a check in the nest may fail",
      "a loop or index does not have the expected form"};
  return Reasons[K];
}

bool AffineForms::isEmpty(const isl::set &Set) const {
  return Set.intersect_params(S.Context).is_empty();
}

double AffineForms::magnitude(const Polynomial &P) const {
  double Sum = 0;
  for (const auto &[M, C] : P) {
    double Factor = M.empty() ? 1 : double(ParameterLimit);
    if (M.size() == 1 && Symbols::isVariant(M[0])) {
      const Atom &A = Syms.atom(M[0]);
      Factor = A.K == Atom::Iterator ? IteratorBound
                                     : std::max(magnitude(A.A), magnitude(A.B));
    } else if (M.size() == 1 && S.Invariants[M[0]].Ty->isIntegerTy()) {
      Factor = std::min(
          Factor, std::ldexp(1, S.Invariants[M[0]].Ty->getIntegerBitWidth()));
    }
    Sum += std::abs(double(C)) * Factor;
  }
  return Sum;
}

bool AffineForms::isTame(const Polynomial &P) const {
  return Syms.isAffine(P) && magnitude(P) < 0x1p61;
}

bool AffineForms::isTame(unsigned ConditionId) const {
  const Condition &C = Syms.condition(ConditionId);
  if (C.K <= Condition::Zero)
    return isTame(C.P);
  return isTame(C.Left) && (C.K == Condition::Not || isTame(C.Right));
}

void AffineForms::boundIterator(const Polynomial &First,
                                const Polynomial &Count) {
  IteratorBound =
      std::max({IteratorBound, magnitude(First), magnitude(First + Count)});
  auto Note = [&](const Polynomial &P) {
    for (const auto &[M, C] : P)
      if (C > 0)
        Sizes.insert(M.begin(), M.end());
  };
  Note(Count);
  Syms.mentions(Count, [&](const Atom &A) {
    Note(A.A);
    Note(A.B);
    return false;
  });
}

isl::pw_aff AffineForms::atomFunction(const Atom &A, const isl::set &Where) {
  if (A.K == Atom::Iterator)
    return dimensionOn(Where.space(), A.Number);
  if (A.K == Atom::Floor)
    return function(A.A, Where).scale_down(toVal(S.ctx(), A.Number)).floor();
  unsigned Test = A.Number;
  if (A.K != Atom::Select)
    Test = Syms.make(Condition{Condition::NonNegative,
                               A.K == Atom::Max ? A.A - A.B : A.B - A.A});
  isl::set IfTrue = satisfying(Test, Where);
  isl::set IfFalse = satisfying(Syms.negate(Test), Where);
  // On a tie either will do, so one of the two may be enough.
  auto Suffices = [&](const Polynomial &P, const isl::set &Others) {
    return isEmpty(
        A.K == Atom::Select || &P == &A.A
            ? Others
            : Others.subtract(whereZero(function(A.A - A.B, Where))));
  };
  if (Suffices(A.A, IfFalse))
    return function(A.A, Where);
  if (Suffices(A.B, IfTrue))
    return function(A.B, Where);
  return function(A.A, IfTrue)
      .intersect_domain(IfTrue)
      .union_add(function(A.B, IfFalse).intersect_domain(IfFalse))
      .gist(Where);
}

isl::pw_aff AffineForms::function(const Polynomial &P, const isl::set &Where) {
  isl::space Space = setSpace(S.ctx(), Where.tuple_dim());
  isl::pw_aff Sum = constantOn(Space, P.coefficient({}));
  for (const auto &[M, C] : P) {
    if (M.empty())
      continue;
    if (Symbols::isVariant(M.back())) {
      Sum = Sum.add(
          atomFunction(Syms.atom(M.back()), Where).scale(toVal(S.ctx(), C)));
      if (Sum.n_piece() > MaxPieces)
        throw LimitExceeded{"an index has too many cases"};
      continue;
    }
    size_t Index = find(S.Parameters, M) - S.Parameters.begin();
    if (Index == S.Parameters.size()) {
      if (Index >= Opts.MaxParameters)
        throw LimitExceeded{"it has more than " +
                                std::to_string(Opts.MaxParameters) +
                                " parameters",
                            "max-parameters"};
      S.Parameters.push_back(M);
      Syms.Invariants.use(Polynomial::term(M, 1));
    }
    Sum = Sum.add(isl::pw_aff(parameterOn(Space, Scop::parameterName(Index))
                                  .scale(toVal(S.ctx(), C))));
  }
  return Sum;
}

isl::set AffineForms::satisfying(unsigned ConditionId, const isl::set &Where) {
  const Condition &C = Syms.condition(ConditionId);
  switch (C.K) {
  case Condition::NonNegative:
    return Where.intersect(whereNonNegative(function(C.P, Where)));
  case Condition::Zero:
    return Where.intersect(whereZero(function(C.P, Where)));
  case Condition::Not:
    return Where.subtract(satisfying(C.Left, Where));
  case Condition::And:
    return satisfying(C.Right, satisfying(C.Left, Where));
  case Condition::Or:
    return satisfying(C.Left, Where)
        .unite(satisfying(C.Right, Where))
        .coalesce();
  }
  llvm_unreachable("covered switch");
}

void AffineForms::exclude(const isl::set &Bad, Assumption::Kind K) {
  if (isEmpty(Bad))
    return;
  isl::set Violated = Bad.params().coalesce();
  if (S.Context.is_subset(Violated))
    throw Refusal{Refusal::AlwaysViolated, S.Loc, reasonFor(K)};
  for (const Assumption &A : S.Assumptions)
    if (A.K == K && K != Assumption::Reachable && K != Assumption::InBounds &&
        A.Violated && Violated.is_subset(*A.Violated))
      return;
  S.Assumptions.push_back({K, reasonFor(K), Violated});
}

bool AffineForms::narrowContext(const Polynomial &P, Assumption::Kind K) {
  isl::set Anywhere = setSpace(S.ctx(), 0).universe_set();
  isl::pw_aff F = function(P, Anywhere);
  isl::set Narrower = S.Context.intersect(whereNonNegative(F).params());
  if (Narrower.is_empty())
    return false;
  exclude(whereNegative(F), K);
  S.Context = Narrower.coalesce();
  return true;
}

std::optional<std::map<Monomial, Polynomial>>
AffineForms::factors(const Polynomial &Whole) {
  std::map<Monomial, Polynomial> Parts;
  Polynomial P = Syms.withoutPointers(Whole), Rest = P;
  for (const auto &[M, C] : P)
    if (M.size() > 1 && Symbols::isVariant(M.back()))
      Parts[Monomial(drop_end(M))];
  // The longest products take their terms first.
  SmallVector<Monomial> Order(make_first_range(Parts));
  stable_sort(Order, [](auto &A, auto &B) { return A.size() > B.size(); });
  Order.emplace_back();
  for (const Monomial &M : Order) {
    Polynomial Part = Parts[M] = Rest.factorOf(M);
    Polynomial Unit = Polynomial::term(M, 1);
    Rest -= Part * Unit;
    if (!Symbols::isInvariant(Unit) || !Syms.isAffine(Unit) ||
        !isTame(Part - Part.coefficient({})))
      return std::nullopt;
  }
  return Parts;
}

/// \p Parts of \p P, regrouped so that a stride such as `w - 2` stays one
/// factor. Bounded term by term, it would seem to reach further than it does.
std::map<Monomial, Polynomial>
AffineForms::byStrides(const Polynomial &P,
                       std::map<Monomial, Polynomial> Parts) {
  Shape Form = findShape({P}, 1, false);
  if (all_of(Form.Strides, [](const Polynomial &X) { return X.size() == 1; }))
    return Parts;
  // The sign of a difference is unknown. Rows are taken to run the same way as
  // the elements in them.
  auto Direction = [](const Polynomial &Subscript) {
    Polynomial Moving = Subscript.termsWith(Symbols::isVariant);
    return Moving.isZero() || Moving.begin()->second > 0 ? 1 : -1;
  };
  Polynomial Regrouped = Form.Common;
  for (auto [Stride, Subscript] : zip(Form.Strides, Form.Subscripts[0])) {
    bool IsDifference = any_of(Stride, [](const auto &Term) {
      return !Term.first.empty() && Term.second < 0;
    });
    int Sign = IsDifference
                   ? Direction(Subscript) * Direction(Form.Subscripts[0].back())
                   : 1;
    Regrouped +=
        Stride.size() == 1
            ? Stride * Subscript
            : Polynomial::atom(Syms.Invariants.quotient(Stride * Sign, 1)) *
                  Subscript * Sign;
  }
  return factors(Regrouped).value_or(Parts);
}

bool AffineForms::assumeNonNegative(const Polynomial &P, const isl::set &Where,
                                    Assumption::Kind K) {
  if (K == Assumption::NoWrap && Opts.Break == Sabotage::Wrap)
    return true;
  for (const auto &[M, C] : P)
    if (!M.empty() && Syms.isEntry(M.back()))
      return assumeAtEnds(P, M.back(), Where, K);
  std::optional<std::map<Monomial, Polynomial>> Parts = factors(P);
  if (!Parts)
    return false;
  if (Parts->size() == 1) {
    const Polynomial &Affine = Parts->begin()->second;
    bool Everywhere = Symbols::isInvariant(Affine) &&
                      Affine.size() <= 2 + !!Affine.coefficient({}) &&
                      std::abs(Affine.coefficient({})) < 16 &&
                      K == Assumption::NoWrap &&
                      !Affine.anyAtom([&](unsigned Id) {
                        return S.Invariants[Id].K == Invariant::Survey;
                      });
    isl::set Bad = Where.intersect(whereNegative(function(Affine, Where)));
    if (!isEmpty(Bad) && !(Everywhere && narrowContext(Affine, K)))
      exclude(Bad, K);
    return true;
  }
  Assumption A{K, reasonFor(K)};
  for (const auto &[M, Factor] : byStrides(Syms.withoutPointers(P), *Parts)) {
    Syms.Invariants.use(Polynomial::term(M, 1));
    isl::set Values = relationOf(Where, {function(Factor, Where)}).range();
    A.Terms.push_back({M, lowestOf(Values.intersect_params(S.Context), 0)
                              .gist_params(S.Context)});
  }
  auto Same = [](const Assumption::Term &X, const Assumption::Term &Y) {
    return X.Factor == Y.Factor && X.Least.plain_is_equal(Y.Least);
  };
  if (none_of(S.Assumptions, [&](const Assumption &Old) {
        return std::equal(Old.Terms.begin(), Old.Terms.end(), A.Terms.begin(),
                          A.Terms.end(), Same);
      }))
    S.Assumptions.push_back(A);
  return true;
}

int64_t AffineForms::sampleOf(unsigned Id, int64_t Size,
                              ArrayRef<Polynomial> Strides) const {
  if (Sizes.count(Id))
    return Size;
  bool IsStride = any_of(Strides, [&](const Polynomial &Stride) {
    return Stride.anyAtom([&](unsigned Atom) { return Atom == Id; });
  });
  return IsStride ? 8 * Size : 1;
}

isl::set AffineForms::sample(const isl::set &Set, int64_t Size,
                             ArrayRef<Polynomial> Strides) {
  isl_set *Fixed = Set.copy();
  for (auto [Index, M] : enumerate(S.Parameters)) {
    int Position = isl_set_find_dim_by_name(Fixed, isl_dim_param,
                                            Scop::parameterName(Index).c_str());
    double Value = Polynomial::term(M, 1).evaluate(
        [&](unsigned Id) { return double(sampleOf(Id, Size, Strides)); });
    if (Position >= 0)
      Fixed = isl_set_fix_si(Fixed, isl_dim_param, Position,
                             int(std::min(Value, 1e9)));
  }
  return isl::manage(Fixed);
}

} // namespace polyloom
