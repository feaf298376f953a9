#include "PollyTerms.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Type.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

std::string outerName(unsigned Dim) { return "outer" + utostr(Dim); }

/// The iterators of \p Stmt, with each from \p Outer on counted from zero.
static SmallVector<isl::pw_aff> countersOf(const Scop &S, const Statement &Stmt,
                                           unsigned Outer) {
  isl::space Space = setSpace(S.ctx(), Stmt.depth());
  SmallVector<isl::pw_aff> Counts;
  for (auto [Dim, Id] : enumerate(Stmt.Loops)) {
    Counts.push_back(dimensionOn(Space, Dim));
    if (const std::optional<isl::pw_aff> &Count = S.Loops[Id].Count;
        Count && Dim >= Outer && Count->domain().tuple_dim() == Dim + 1) {
      isl::pw_aff Known = resized(*Count, Stmt.depth());
      SmallVector<Piece, 2> Cases = piecesOf(Known);
      Counts.back() = Cases.size() == 1 ? Cases[0].Value : Known;
    }
  }
  return Counts;
}

isl::map toFileTerms(const Scop &S, const Statement &Stmt, unsigned Outer,
                     unsigned Dims, uint64_t Tiled) {
  isl::space Space = setSpace(S.ctx(), Stmt.depth());
  SmallVector<isl::pw_aff> Counts(
      drop_begin(countersOf(S, Stmt, Outer), Outer));
  Counts.resize(Dims, constantOn(Space, 0));
  for (auto [Dim, Count] : enumerate(Counts))
    if (Dim < 64 && Tiled >> Dim & 1)
      for (const std::string &Name : parametersOf(Count))
        Count = Count.sub(
            parameterOn(Space, Name)
                .scale(coefficientOf(
                    piecesOf(Count)[0].Value, isl_dim_param,
                    isl_space_find_dim_by_name(Count.space().get(),
                                               isl_dim_param, Name.c_str()))));
  isl::set Where = Space.universe_set();
  for (unsigned Dim = 0; Dim < Outer; ++Dim)
    Where = Where.intersect(
        whereZero(isl::pw_aff(dimensionOn(Space, Dim))
                      .sub(parameterOn(Space, outerName(Dim)))));
  return relationOf(Where, Counts);
}

isl::set translated(isl::set Set,
                    const std::map<std::string, std::string> &Bound) {
  SmallVector<std::string> Own;
  for (int Index = 0; Index < isl_set_dim(Set.get(), isl_dim_param); ++Index)
    Own.push_back(isl_set_get_dim_name(Set.get(), isl_dim_param, Index));
  // The two may have names in common.
  for (auto [Index, Name] : enumerate(Own))
    Set = isl::manage(isl_set_set_dim_name(Set.release(), isl_dim_param, Index,
                                           ("their_" + Name).c_str()));
  for (const std::string &Name : Own) {
    if (auto Ours = Bound.find(Name); Ours != Bound.end())
      Set = Set.intersect(
          whereZero(isl::pw_aff(parameterOn(Set.space(), "their_" + Name))
                        .sub(parameterOn(Set.space(), Ours->second))));
    Set = Set.project_out_param("their_" + Name);
  }
  return Set;
}

/// Joins each row with the next where that has a constant length, so that an
/// array compares equal however many subscripts it was given. \p Factors has
/// those lengths, and for the last row the bytes of its unit.
static StepRows flattened(const StepRows &Rows, ArrayRef<int64_t> Factors) {
  StepRows Flat;
  SmallVector<int64_t, 4> Sum(Rows[0].size());
  for (auto [Row, Factor] : zip(Rows, Factors)) {
    for (auto [Total, Step] : zip(Sum, Row))
      Total = int64_t((uint64_t(Total) + Step) * (Factor ? Factor : 1));
    if (!Factor || &Row == &Rows.back()) {
      Flat.push_back(Sum);
      Sum.assign(Sum.size(), 0);
    }
  }
  return Flat;
}

StepRows stepsOf(const Scop &S, const Statement &Stmt, const Access &A,
                 unsigned Outer) {
  const Array &Of = S.Arrays[A.ArrayId];
  isl::map Counts = relationOf(setSpace(S.ctx(), Stmt.depth()).universe_set(),
                               countersOf(S, Stmt, Outer));
  if (!A.isAffine() || A.Subscripts.size() != Of.Strides.size() ||
      A.Subscripts.empty() || !Counts.is_injective())
    return {};
  StepRows Rows;
  SmallVector<int64_t> Factors;
  for (auto [Row, Subscript] : enumerate(A.Subscripts)) {
    SmallVector<Piece, 2> Cases =
        piecesOf(isl::pw_aff(piecesOf(Subscript)[0].Value)
                     .pullback(Counts.reverse().as_pw_multi_aff()));
    if (Cases.empty())
      return {};
    SmallVector<int64_t, 4> &Steps = Rows.emplace_back();
    for (unsigned Dim = Outer; Dim < Stmt.depth(); ++Dim)
      Steps.push_back(coefficientOf(Cases[0].Value, isl_dim_in, Dim));
    Polynomial Next = Row + 1 < Of.Strides.size() ? Of.Strides[Row + 1] : 1;
    int64_t Ratio =
        Of.Strides[Row].content() / std::max<int64_t>(Next.content(), 1);
    Factors.push_back(Next * Ratio == Of.Strides[Row] ? Ratio : 0);
  }
  return flattened(Rows, Factors);
}

uint64_t tiledDims(const isl::map &Times) {
  uint64_t Tiled = 0;
  isl::pw_multi_aff Rows = Times.as_pw_multi_aff();
  for (unsigned Row = 0; Row < Times.range_tuple_dim(); ++Row)
    for (const Piece &Case : piecesOf(Rows.at(int(Row))))
      for (unsigned Dim = 0; Dim < std::min(Times.domain_tuple_dim(), 64U);
           ++Dim)
        Tiled |= uint64_t(dividesBy(Case.Value, Dim)) << Dim;
  return Tiled;
}

uint64_t fixedDims(const isl::set &Set) {
  uint64_t Fixed = 0;
  isl::map Any =
      isl::manage(isl_map_from_domain_and_range(Set.copy(), Set.copy()));
  isl::set Moves = Any.deltas();
  for (unsigned Dim = 0; Dim < std::min(Set.tuple_dim(), 64U); ++Dim)
    if (Moves.is_subset(whereZero(dimensionOn(Moves.space(), Dim))))
      Fixed |= uint64_t(1) << Dim;
  return Fixed;
}

bool movesAlike(const StepRows &Ours, const Type &Ty, int64_t Bytes,
                const PollyFile &File, const PollyFile::Use &U,
                uint64_t Fixed) {
  auto Layout = File.Arrays.find(U.Array);
  if (Ours.empty() || Layout == File.Arrays.end() ||
      Layout->second.Lengths.size() != U.Steps.size())
    return false;
  SmallVector<int64_t> Factors(drop_begin(Layout->second.Lengths));
  StringRef Unit = Layout->second.Type;
  unsigned Bits = 0;
  if (Unit != formatv("{0}", Ty).str() &&
      !(Unit.consume_front("i") && to_integer(Unit, Bits, 10)))
    return false;
  Factors.push_back(Bits ? Bits / CHAR_BIT : Bytes);
  StepRows Theirs = flattened(U.Steps, Factors), Own = Ours;
  // Either may lack the rows that stand still.
  for (StepRows *Rows : {&Theirs, &Own}) {
    for (SmallVector<int64_t, 4> &Row : *Rows)
      for (auto [Dim, Step] : enumerate(Row))
        Step = Fixed >> Dim & 1 ? 0 : Step;
    while (!Rows->empty() &&
           count(Rows->front(), 0) == int64_t(Rows->front().size()))
      Rows->erase(Rows->begin());
  }
  return Theirs == Own;
}

} // namespace polyloom
