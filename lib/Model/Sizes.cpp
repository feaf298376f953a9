#include "polyloom/Model/Sizes.h"

#include "polyloom/Model/DataExits.h"

#include "polyloom/Model/Groups.h"

#include <map>

using namespace llvm;

namespace polyloom {

namespace {
struct Role {
  bool Lengthens = false, Shortens = false, InSubscript = false;
  bool BoundsOther = false, BoundsWindow = false;
};
} // namespace

/// The iterators that only slide a read over its neighbours, as bits.
static unsigned windowsOf(const Statement &S) {
  unsigned Windows = 0, Written = iteratorsOf(S.Write, S.depth());
  for (const Access &A : S.Reads)
    for (const isl::pw_aff &Subscript : A.Subscripts)
      if (unsigned Bits = iteratorsOf({0, {Subscript}}, S.depth());
          Bits & Written)
        Windows |= Bits & ~Written & ~((Bits & -Bits) * 2 - 1);
  return Windows;
}

static void noteBounds(const isl::set &Set, unsigned Windows, bool IsDomain,
                       std::map<std::string, Role> &Roles) {
  for (const isl::basic_set &Part : disjunctsOf(withoutDivisions(Set)))
    for (const Constraint &C : constraintsOf(Part)) {
      unsigned Bits = iteratorsOf({0, {C.Value}}, Set.tuple_dim());
      for (unsigned P = 0; Bits && P < countOf(C.Value, isl_dim_param); ++P) {
        int64_t Factor = coefficientOf(C.Value, isl_dim_param, P);
        Role &R = Roles[isl_aff_get_dim_name(C.Value.get(), isl_dim_param, P)];
        R.Lengthens |= Factor > 0;
        R.Shortens |= Factor < 0 && IsDomain;
        if (Factor > 0 && IsDomain && isPowerOf2_32(Bits))
          (Bits & Windows ? R.BoundsWindow : R.BoundsOther) = true;
        // It bounds the distance between two iterators.
        if (Factor > 0 && IsDomain && popcount(Bits) == 2)
          R.BoundsWindow |=
              coefficientOf(C.Value, isl_dim_in, Log2_32(Bits)) ==
              -coefficientOf(C.Value, isl_dim_in, countr_zero(Bits));
      }
    }
}

isl::set sampleParameters(const Scop &S, int64_t Size) {
  std::map<std::string, Role> Roles;
  for (const Statement &Stmt : S.Statements) {
    noteBounds(Stmt.Domain, windowsOf(Stmt), true, Roles);
    for (const Access &A : Stmt.accesses())
      for (const isl::pw_aff &Subscript : A.Subscripts) {
        if (!Subscript.isa_aff())
          for (const Piece &P : piecesOf(Subscript))
            noteBounds(P.Where, 0, false, Roles);
        else
          for (const std::string &Name : parametersOf(Subscript))
            Roles[Name].InSubscript = true;
      }
  }
  isl::set Sample = S.Context;
  isl::space Space = setSpace(S.ctx(), 0);
  // One that has no role may follow from another that has.
  SmallVector<std::pair<std::string, Role>> Order(Roles.begin(), Roles.end());
  std::stable_partition(Order.begin(), Order.end(), [](const auto &Entry) {
    const Role &R = Entry.second;
    return R.Lengthens || R.Shortens || R.InSubscript;
  });
  std::optional<Groups> Grouped = groupsOf(S);
  for (const auto &[Name, R] : Order) {
    int64_t Value = Size;
    if (Grouped && Name == Grouped->Parameter)
      Value = TypicalGroup;
    else if (Grouped && S.parameter(Name) == Monomial{Grouped->Count})
      Value = Size / TypicalGroup;
    else if (R.BoundsWindow && (!R.BoundsOther || R.Shortens))
      Value = 5;
    else if (!R.Lengthens || (R.Shortens && R.InSubscript && !R.BoundsOther))
      Value = 1;
    else if (R.Shortens)
      Value = Size / 2;
    isl::set Fixed = Sample.intersect(
        whereZero(parameterOn(Space, Name).add_constant(-Value)).params());
    if (!Fixed.is_empty())
      Sample = Fixed;
  }
  for (const auto &[Name, R] : Roles)
    Sample = Sample.intersect(
        parameterOn(Space, Name).space().params().universe_set());
  return Sample.is_empty() ? Sample : Sample.sample_point().to_set();
}

isl::pw_aff tripCount(const Scop &S, unsigned Stmt, unsigned Dim) {
  if (S.Loops[S.Statements[Stmt].Loops[Dim]].Running)
    return constantOn(S.Context.space(), TypicalRounds);
  isl::set Domain = S.Statements[Stmt].Domain.intersect_params(S.Context);
  return highestOf(Domain, Dim)
      .sub(lowestOf(Domain, Dim))
      .add_constant(1)
      .coalesce()
      .gist_params(S.Context);
}

std::optional<Middle> middleOf(const isl::set &Set) {
  if (Set.is_empty())
    return std::nullopt;
  Middle M{Set};
  for (unsigned Dim = 0; Dim < Set.tuple_dim(); ++Dim) {
    int64_t Low = toInt(M.Point.dim_min_val(Dim));
    int64_t High = toInt(M.Point.dim_max_val(Dim));
    isl::aff Iterator = dimensionOn(Set.space(), Dim);
    int64_t At = toInt(M.Point
                           .intersect(whereNonNegative(
                               Iterator.add_constant(-(Low + High) / 2)))
                           .dim_min_val(Dim));
    M.Point = M.Point.intersect(whereZero(Iterator.add_constant(-At)));
    M.Counts.push_back(High - Low + 1);
  }
  return M;
}

} // namespace polyloom
