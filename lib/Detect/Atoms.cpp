// Makes and inspects the atoms and conditions of symbols.

#include "Symbols.h"

using namespace llvm;

namespace polyloom {

/// Atoms share their parts, but are walked and handed to isl as trees, so that
/// a short chain of divisions can be a very large one.
constexpr unsigned MaxAtomSize = 200;

void Needs::add(const Need &N) {
  std::optional<int64_t> Known = N.NonNegative.asConstant();
  if ((!N.isInequality() || !Known || *Known < 0) && !is_contained(*this, N))
    push_back(N);
}

void Needs::add(const Needs &Others, std::optional<unsigned> When) {
  for (Need N : Others) {
    if (!N.When && N.isInequality())
      N.When = When;
    add(N);
  }
}

unsigned Symbols::sizeOf(const Polynomial &P) const {
  unsigned Size = 0;
  for (const auto &[M, C] : P)
    for (unsigned Id : M)
      Size += isVariant(Id) ? atom(Id).Size : 0;
  return Size;
}

Polynomial Symbols::make(Atom A) {
  A.Size = 1 + sizeOf(A.A) + sizeOf(A.B) +
           (A.K == Atom::Select ? condition(A.Number).Size : 0);
  if (A.Size > MaxAtomSize)
    throw PolynomialOverflow();
  auto [Entry, New] = AtomIds.try_emplace(A, FirstAtom + Atoms.size());
  if (New)
    Atoms.push_back(std::move(A));
  return Polynomial::atom(Entry->second);
}

unsigned Symbols::make(Condition C) {
  C.Size = C.K <= Condition::Zero ? 1 + sizeOf(C.P)
           : C.K == Condition::Not
               ? condition(C.Left).Size
               : 1 + condition(C.Left).Size + condition(C.Right).Size;
  if (C.Size > MaxAtomSize)
    throw PolynomialOverflow();
  auto [Entry, New] = ConditionIds.try_emplace(C, Conditions.size());
  if (New)
    Conditions.push_back(std::move(C));
  return Entry->second;
}

Polynomial Symbols::iterator(unsigned Depth) {
  return make(Atom{Atom::Iterator, 0, 0, Depth});
}

unsigned Symbols::negate(unsigned Id) {
  const Condition &C = condition(Id);
  switch (C.K) {
  case Condition::NonNegative:
    return make(Condition{Condition::NonNegative, -C.P - 1});
  case Condition::Zero:
    return make(Condition{Condition::Not, 0, Id});
  case Condition::Not:
    return C.Left;
  case Condition::And:
  case Condition::Or:
    return make(
        Condition{C.K == Condition::And ? Condition::Or : Condition::And, 0,
                  negate(C.Left), negate(C.Right)});
  }
  llvm_unreachable("covered switch");
}

Polynomial Symbols::floorOf(const Polynomial &P, int64_t Divisor) {
  Polynomial Whole, Rest;
  for (const auto &[M, C] : P)
    (C % Divisor ? Rest : Whole) += Polynomial::term(M, C);
  if (std::optional<int64_t> Known = Rest.asConstant())
    return Whole.divided(Divisor) + divideFloorSigned(*Known, Divisor);
  return Whole.divided(Divisor) + make(Atom{Atom::Floor, Rest, 0, Divisor});
}

/// Selects factor by factor, so that a choice of rows is a choice of indices.
Polynomial Symbols::select(unsigned ConditionId, const Polynomial &IfTrue,
                           const Polynomial &IfFalse) {
  auto Choose = [&](const Polynomial &A, const Polynomial &B) {
    int64_t Scale = std::gcd(A.content(), B.content());
    if (A == B)
      return A;
    return make(Atom{Atom::Select, A.divided(Scale), B.divided(Scale),
                     ConditionId}) *
           Scale;
  };
  auto IsPointer = [&](unsigned Id) { return isPointer(Id); };
  Polynomial A = IfTrue, B = IfFalse;
  Polynomial Result = Choose(A.termsWith(IsPointer), B.termsWith(IsPointer));
  A -= A.termsWith(IsPointer);
  B -= B.termsWith(IsPointer);
  SmallVector<Monomial> Strides;
  for (const Polynomial *Arm : {&IfTrue, &IfFalse})
    for (const auto &[M, C] : *Arm) {
      Monomial Stride(make_filter_range(M, std::not_fn(isVariant)));
      if (!Stride.empty() && Stride.size() != M.size())
        Strides.push_back(Stride);
    }
  // The stride of a row is a factor in that of a plane, which must go first.
  if (!H.KeepsLoops)
    stable_sort(Strides, [](const Monomial &X, const Monomial &Y) {
      return X.size() > Y.size();
    });
  for (const Monomial &Stride : Strides) {
    Polynomial Unit = Polynomial::term(Stride, 1);
    Polynomial X = A.factorOf(Stride), Y = B.factorOf(Stride);
    Result += Choose(X, Y) * Unit;
    A -= X * Unit;
    B -= Y * Unit;
  }
  return Result + Choose(A, B);
}

bool Symbols::mentions(unsigned ConditionId,
                       function_ref<bool(const Atom &)> Test) const {
  const Condition &C = condition(ConditionId);
  if (C.K <= Condition::Zero)
    return mentions(C.P, Test);
  return mentions(C.Left, Test) ||
         (C.K != Condition::Not && mentions(C.Right, Test));
}

bool Symbols::mentions(const Polynomial &P,
                       function_ref<bool(const Atom &)> Test) const {
  return P.anyAtom([&](unsigned Id) {
    if (!isVariant(Id))
      return false;
    const Atom &A = atom(Id);
    return Test(A) || mentions(A.A, Test) || mentions(A.B, Test) ||
           (A.K == Atom::Select && mentions(unsigned(A.Number), Test));
  });
}

bool Symbols::hasData(const Polynomial &P) const {
  return P.anyAtom(
      [&](unsigned Id) { return isVariant(Id) && atom(Id).K == Atom::Data; });
}

bool Symbols::isPointer(unsigned Id) const {
  if (!isVariant(Id))
    return Invariants.isPointer(Id);
  const Atom &A = atom(Id);
  auto Recurse = [&](unsigned Inner) { return isPointer(Inner); };
  return A.K == Atom::Row ||
         (A.K == Atom::Data && A.V->getType()->isPointerTy()) ||
         (A.K == Atom::Select &&
          (A.A.anyAtom(Recurse) || A.B.anyAtom(Recurse)));
}

bool Symbols::isAffine(const Polynomial &P) const {
  for (const auto &[M, C] : P)
    for (unsigned Id : M) {
      if (isPointer(Id))
        return false;
      if (isVariant(Id) &&
          (M.size() > 1 || atom(Id).K == Atom::Data || isEntry(Id) ||
           !isAffine(atom(Id).A) || !isAffine(atom(Id).B)))
        return false;
    }
  return true;
}

bool Symbols::isAffine(unsigned ConditionId) const {
  const Condition &C = condition(ConditionId);
  if (C.K <= Condition::Zero)
    return isAffine(C.P);
  return isAffine(C.Left) && (C.K == Condition::Not || isAffine(C.Right));
}

Polynomial Symbols::withoutPointers(const Polynomial &P) {
  Polynomial Pointers = P.termsWith([&](unsigned Id) { return isPointer(Id); });
  if (Pointers.size() != 2 || !isInvariant(Pointers))
    return P;
  const auto &[First, Factor] = *Pointers.begin();
  const auto &[Second, Other] = *std::next(Pointers.begin());
  if (Factor != -Other || First.size() != 1 || Second.size() != 1)
    return P;
  int64_t Scale =
      Invariants.isAbove(First[0], Second[0], Factor > 0) ? Factor : Other;
  unsigned Distance = Invariants.quotient(Pointers.divided(Scale), 1);
  return P - Pointers + Polynomial::atom(Distance) * Scale;
}

/// Each term that does not divide by itself hands the division to an invariant
/// factor, whose divisibility the guard checks.
std::optional<Polynomial> Symbols::exactQuotient(const Polynomial &Dividend,
                                                 int64_t Divisor) {
  Polynomial Quotient;
  Polynomial Whole = withoutPointers(Dividend);
  // Of several invariants, that is the one by which an iterator steps.
  auto IsStep = [&](unsigned Id) {
    return !H.KeepsLoops && any_of(Whole, [&](const auto &Term) {
      return Term.first.size() == 2 && Term.first[0] == Id &&
             isVariant(Term.first[1]) && Term.second % Divisor;
    });
  };
  for (const auto &[M, C] : Whole) {
    if (C % Divisor == 0) {
      Quotient += Polynomial::term(M, C / Divisor);
      continue;
    }
    Monomial Rest = M;
    auto *Factor =
        M.size() > 1 && !isVariant(M[1]) ? find_if(Rest, IsStep) : Rest.begin();
    if (Factor == Rest.end() || isVariant(*Factor) || isPointer(*Factor))
      return std::nullopt;
    unsigned Part = Invariants.quotient(Polynomial::atom(*Factor), Divisor);
    Rest.erase(Factor);
    Quotient += Polynomial::term(Rest, C) * Polynomial::atom(Part);
  }
  return Quotient;
}

} // namespace polyloom
