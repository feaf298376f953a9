#include "Reshapes.h"

#include "Shape.h"

#include "polyloom/Model/Placement.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Detect/Refusal.h"

#include <set>

using namespace llvm;

namespace polyloom {

/// Whether \p Values outgrow \p Row, as a higher power of the same size does.
static bool outgrows(const Scop &S, const Range &Values, const Polynomial &Step,
                     const Polynomial &Row) {
  constexpr int64_t SampleSize = 64, Excess = SampleSize / 4;
  if (Row.size() != 1 || Row.begin()->first.empty())
    return false;
  unsigned Size = Row.begin()->first[0];
  auto IsOther = [&](unsigned Atom) { return Atom != Size; };
  auto AtSample = [](const Polynomial &P) {
    return P.evaluate([](unsigned) { return double(SampleSize); });
  };
  if (Row.anyAtom(IsOther) || Step.anyAtom(IsOther))
    return false;
  isl::set Sample = S.Context;
  bool HasPower = false;
  for (auto [Index, Product] : enumerate(S.Parameters))
    if (none_of(Product, IsOther)) {
      HasPower |= Product.size() > 1;
      Sample = Sample.intersect(
          whereZero(
              parameterOn(setSpace(S.ctx(), 0), Scop::parameterName(Index))
                  .add_constant(
                      -int64_t(AtSample(Polynomial::term(Product, 1)))))
              .params());
    }
  if (!HasPower)
    return false;
  isl::val Least =
      Values.High.sub(Values.Low).intersect_params(Sample).min_val();
  return Least.is_int() && double(toInt(Least)) * std::abs(AtSample(Step)) >
                               Excess * std::abs(AtSample(Row));
}

/// The parameters that the greatest value of subscript \p Dim grows with.
static std::set<Monomial> boundsOf(const Scop &S, const Statement &Stmt,
                                   const Access &Cell, size_t Dim) {
  std::set<Monomial> Bounds;
  isl::set Values = relationOf(Stmt.Domain, {Cell.Subscripts[Dim]}).range();
  for (const auto &Piece : piecesOf(highestOf(Values, 0)))
    for (int Index : seq(isl_aff_dim(Piece.Value.get(), isl_dim_param)))
      if (isl_aff_involves_dims(Piece.Value.get(), isl_dim_param, Index, 1))
        Bounds.insert(S.parameter(
            isl_aff_get_dim_name(Piece.Value.get(), isl_dim_param, Index)));
  return Bounds;
}

/// Whether a loop runs along the first row up to a size that neither the length
/// of a row nor any loop along the other rows knows: it takes them all as one.
static bool isAlsoFlat(const Scop &S, unsigned ArrayId, size_t Dim) {
  using Place = std::pair<const Statement *, const Access *>;
  SmallVector<Place> InFirst, InOthers;
  for (const Statement &Stmt : S.Statements)
    for (const Access &Cell : Stmt.accesses())
      if (Cell.ArrayId == ArrayId) {
        if (isl_pw_aff_is_cst(Cell.Subscripts[Dim - 1].get()))
          InFirst.push_back({&Stmt, &Cell});
        else
          InOthers.push_back({&Stmt, &Cell});
      }
  const Array &A = S.Arrays[ArrayId];
  std::optional<Polynomial> Length =
      divideExactly(A.Strides[Dim - 1], A.Strides[Dim]);
  if (InFirst.empty() || InOthers.empty() || !Length || Length->asConstant())
    return false;
  std::set<Monomial> Known;
  for (const auto &Term : *Length)
    Known.insert(Term.first);
  for (auto [Stmt, Cell] : InOthers)
    Known.merge(boundsOf(S, *Stmt, *Cell, Dim));
  return any_of(InFirst, [&](Place Each) {
    std::set<Monomial> Own = boundsOf(S, *Each.first, *Each.second, Dim);
    return iteratorsOf(*Each.second, Each.first->depth()) && !Own.empty() &&
           none_of(Own, [&](const Monomial &M) { return Known.count(M); });
  });
}

void refuseReshapedArrays(const Scop &S, const Region &R) {
  // There each array has its own sizes, so equal ones are not seen to be so.
  bool HasDescriptors = languageOf(*R.exit()->getModule()) == Language::Fortran;
  for (auto [Id, A] : enumerate(S.Arrays)) {
    if (!A.Written || A.K != Array::Memory || A.Indirect || A.Unbounded)
      continue;
    for (size_t Dim = 1; Dim < A.Extent.size(); ++Dim)
      if (outgrows(S, A.Extent[Dim], A.Strides[Dim], A.Strides[Dim - 1]) ||
          (!HasDescriptors && isAlsoFlat(S, Id, Dim)))
        throw Refusal{Refusal::AlwaysViolated, S.Loc,
                      "they take " + A.Name + " in two shapes"};
  }
}

void refuseFlattenedCase(const Scop &S, const Region &R) {
  for (const Statement &Stmt : S.Statements) {
    const Access &Cell = Stmt.Write;
    if (Cell.Subscripts.empty() || S.Arrays[Cell.ArrayId].K != Array::Memory)
      continue;
    unsigned InRoutine = 0;
    for (auto [Dim, Loop] : enumerate(Stmt.Loops))
      if (Loop >= R.loops().size() || isInlined(*R.loops()[Loop]->getHeader()))
        InRoutine |= 1U << Dim;
    Access Rows = Cell;
    isl::pw_aff Column = Rows.Subscripts.pop_back_val();
    unsigned Along = 0;
    for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim)
      if (std::abs(coefficientOf(piecesOf(Column)[0].Value, isl_dim_in, Dim)) ==
          1)
        Along |= 1U << Dim;
    Along &= ~iteratorsOf(Rows, Stmt.depth());
    if (Along & InRoutine && Along & ~InRoutine)
      throw Refusal{Refusal::AlwaysViolated, Stmt.Loc,
                    "a routine takes other loops"};
  }
}

} // namespace polyloom
