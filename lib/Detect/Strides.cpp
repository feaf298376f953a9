// Brings the offsets of Accesses into the form that shows their strides.

#include "Accesses.h"

#include "polyloom/Detect/Language.h"

#include "llvm/IR/Module.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// The first stride of a Fortran pointer is known only to its descriptor, and
/// flang does not test it. As good as always the elements are adjacent.
void Accesses::assumeAdjacentElements(ArrayRef<Key> Keys) {
  // In a descriptor: from the address of the data to the first stride.
  constexpr int64_t FirstStride = 40;
  const Module &M = *R.exit()->getModule();
  if (languageOf(M) != Language::Fortran ||
      M.getDataLayout().getPointerSizeInBits() != 64)
    return;
  InvariantTable &Table = Syms.Invariants;
  std::map<unsigned, int64_t> Sizes;
  std::map<unsigned, std::set<const Loop *>> Steppers;
  for (auto [U, K] : zip(Uses, Keys)) {
    std::optional<Polynomial> Descriptor = Table.addressOf(K.Bases[0]);
    if (!Descriptor || isa<MemIntrinsic>(U.I))
      continue;
    for (const auto &[Term, C] : Table.scaled(U.Offset))
      if (Term.size() == 2 && std::abs(C) == 1 && Symbols::isVariant(Term[1]) &&
          !Symbols::isVariant(Term[0]) &&
          Table.addressOf(Term[0]) == *Descriptor + FirstStride) {
        Sizes[Term[0]] = std::max(
            {Sizes[Term[0]], sizeOf(U), U.Offset.coefficient({}) + sizeOf(U)});
        if (const Atom &Counter = Syms.atom(Term[1]);
            Counter.K == Atom::Iterator &&
            Counter.Number + 1 == U.Domain.tuple_dim())
          Steppers[Term[0]].insert(R.loopOf(U.I->getParent()));
      }
  }
  for (auto [Stride, Bytes] : Sizes) {
    // After a test by flang, these are the loops for arrays with gaps.
    if (const Invariant &I = S.Invariants[Stride];
        I.K == Invariant::LiveIn && any_of(I.V->users(), IsaPred<ICmpInst>))
      continue;
    Table.use(Stride);
    Table.fix(Stride, Bytes);
    WithAssumedStride.merge(Steppers[Stride]);
    S.Assumptions.push_back({Assumption::Form,
                             "the elements of an array are not adjacent",
                             std::nullopt,
                             {},
                             Polynomial::atom(Stride) - Bytes});
  }
}

/// Rewrites each choice between two invariants that are whole rows apart, as in
/// `y == 0 ? c : c - width`, as a choice of rows.
void Accesses::chooseRows(const Shape &Form,
                          MutableArrayRef<Polynomial> Offsets) {
  for (auto [Offset, Subscripts] : zip(Offsets, Form.Subscripts))
    for (const auto &[M, C] : Polynomial(Offset)) {
      if (M.size() != 1 || !Symbols::isVariant(M[0]))
        continue;
      const Atom &Choice = Syms.atom(M[0]);
      Polynomial Gap = (Choice.A - Choice.B) * C;
      if (Choice.K != Atom::Select || !Symbols::isInvariant(Gap) ||
          Gap.asConstant())
        continue;
      // It belongs with the iterator that it tests, or else far outside.
      auto IsTested = [&](unsigned Id) {
        return Symbols::isVariant(Id) &&
               Syms.mentions(unsigned(Choice.Number), [&](const Atom &A) {
                 return &A == &Syms.atom(Id);
               });
      };
      size_t Dim =
          find_if(Subscripts, [&](auto &P) { return P.anyAtom(IsTested); }) -
          Subscripts.begin();
      if (Dim == Subscripts.size())
        Dim = find_if(Form.Strides,
                      [&](auto &P) { return divideExactly(Gap, P); }) -
              Form.Strides.begin();
      if (Dim + 1 >= Subscripts.size())
        continue;
      if (std::optional<Polynomial> Rows =
              divideExactly(Gap, Form.Strides[Dim]))
        Offset += Choice.B * C - Polynomial::term(M, C) +
                  Syms.select(Choice.Number, *Rows, 0) * Form.Strides[Dim];
    }
}

/// Where several arrays lie in one buffer, their distance ends up in the last
/// subscript. If the iterators fill the row without it, it becomes a stride.
void Accesses::separateFields(Shape &Form, ArrayRef<Use *> Members) {
  size_t Rank = Form.Strides.size();
  std::optional<Polynomial> Length =
      Rank > 1 ? divideExactly(Form.Strides[Rank - 2], Form.Strides.back())
               : std::nullopt;
  std::map<Monomial, int64_t> Distances;
  for (auto [U, Subscripts] : zip(Members, Form.Subscripts))
    for (const auto &[M, C] : Subscripts.back()) {
      Polynomial Moving = Subscripts.back().termsWith(Symbols::isVariant);
      if (!Length || M.empty() || any_of(M, Symbols::isVariant) ||
          !Forms.isTame(Moving - *Length) ||
          any_of(parametersOf(U->Domain), [&, &M = M](const std::string &Name) {
            return S.parameter(Name) == M;
          }))
        continue;
      // A row whose length bounds no loop is not known to be filled.
      if (any_of(*Length, [&](const auto &Term) {
            return !Term.first.empty() &&
                   !is_contained(S.Parameters, Term.first);
          }))
        return;
      isl::set Values =
          relationOf(U->Domain, {Forms.function(Moving, U->Domain)}).range();
      isl::pw_aff Spare =
          Forms.function(*Length - 1, Values)
              .sub(highestOf(Values, 0).insert_domain(Values.space()))
              .add(lowestOf(Values, 0).insert_domain(Values.space()));
      if (Forms.isEmpty(Values.intersect(whereNegative(Spare.neg()))))
        Distances[M] = 0;
    }
  for (auto &[M, Unit] : Distances) {
    for (const auto &Subscripts : Form.Subscripts)
      Unit = std::gcd(Unit, Subscripts.back().coefficient(M));
    Form.Strides.insert(Form.Strides.begin(),
                        Form.Strides.back() * Polynomial::term(M, Unit));
    for (auto &Subscripts : Form.Subscripts) {
      int64_t Times = Subscripts.back().coefficient(M);
      Subscripts.back() -= Polynomial::term(M, Times);
      Subscripts.insert(Subscripts.begin(), Times / Unit);
    }
  }
}

} // namespace polyloom
