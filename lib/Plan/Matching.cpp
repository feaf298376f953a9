#include "Matching.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Type.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace polyloom {

using StepRows = std::vector<SmallVector<int64_t, 4>>;

static std::string outerName(unsigned Dim) { return "outer" + utostr(Dim); }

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

/// From the iterators of \p Stmt to \p Dims counts of its loops from \p Outer
/// on, where the parameters for the outer ones are their iterators. The
/// counts in the bits of \p Tiled lose their parameters, since no schedule has
/// tiles that start at one.
static isl::map toFileTerms(const Scop &S, const Statement &Stmt,
                            unsigned Outer, unsigned Dims, uint64_t Tiled = 0) {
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

/// \p Set with the parameters that \p Bound gives for its own. The others may
/// have any values.
static isl::set translated(isl::set Set,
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

/// The steps of \p A for each count of the loops from \p Outer on.
static StepRows stepsOf(const Scop &S, const Statement &Stmt, const Access &A,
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

/// The iterators that \p Times divides, as bits.
static uint64_t tiledDims(const isl::map &Times) {
  uint64_t Tiled = 0;
  isl::pw_multi_aff Rows = Times.as_pw_multi_aff();
  for (unsigned Row = 0; Row < Times.range_tuple_dim(); ++Row)
    for (const Piece &Case : piecesOf(Rows.at(int(Row))))
      for (unsigned Dim = 0; Dim < std::min(Times.domain_tuple_dim(), 64U);
           ++Dim)
        Tiled |= uint64_t(dividesBy(Case.Value, Dim)) << Dim;
  return Tiled;
}

/// The dimensions that have one value throughout \p Set, as bits.
static uint64_t fixedDims(const isl::set &Set) {
  uint64_t Fixed = 0;
  isl::map Any =
      isl::manage(isl_map_from_domain_and_range(Set.copy(), Set.copy()));
  isl::set Moves = Any.deltas();
  for (unsigned Dim = 0; Dim < std::min(Set.tuple_dim(), 64U); ++Dim)
    if (Moves.is_subset(whereZero(dimensionOn(Moves.space(), Dim))))
      Fixed |= uint64_t(1) << Dim;
  return Fixed;
}

/// Whether \p U moves through its array as \p Ours does, by units of \p Ty.
static bool movesAlike(const StepRows &Ours, const Type &Ty, int64_t Bytes,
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

void Matching::propose(unsigned Index) {
  const Statement &Stmt = S.Statements[Index];
  isl::set Domain = Stmt.Domain.intersect_params(S.Context).apply(
      toFileTerms(S, Stmt, Outer, Stmt.depth() - Outer));
  Domains.emplace(Index, Domain);
  uint64_t OwnFixed = fixedDims(Domain);
  SmallVector<std::pair<const Access *, StepRows>> Uses;
  for (const Access &A : Stmt.accesses())
    if (S.Arrays[A.ArrayId].K != Array::Temporary)
      Uses.push_back({&A, stepsOf(S, Stmt, A, Outer)});
  bool InMemory = S.Arrays[Stmt.Write.ArrayId].K != Array::Temporary;
  auto Reads = ArrayRef(Uses).drop_back(InMemory);
  int Stores = int(count_if(
      ArrayRef(S.Statements).take_front(Index), [&](const Statement &Other) {
        return Other.Loops == Stmt.Loops &&
               S.Arrays[Other.Write.ArrayId].K != Array::Temporary;
      }));

  for (auto [At, E] : enumerate(File.Statements)) {
    if (E.Domain.tuple_dim() != Domain.tuple_dim())
      continue;
    uint64_t Fixed = OwnFixed | fixedDims(E.Domain);
    auto Alike = [&](const auto &Own, const PollyFile::Use &U) {
      const Access &A = *Own.first;
      return movesAlike(Own.second, *A.Ty,
                        S.Arrays[A.ArrayId].Strides.back().content() * A.Cells,
                        File, U, Fixed);
    };
    // Polly passes some of the cells that a statement reads in scalars.
    std::vector<PollyFile::Use> Left = E.Reads;
    int Common = 0;
    for (const auto &Own : Reads)
      if (auto Same = find_if(Left, [&](auto &U) { return Alike(Own, U); });
          Same != Left.end()) {
        Left.erase(Same);
        ++Common;
      }
    int Theirs = int(E.Reads.size()), Ours = int(Reads.size());
    Pair P{Index, unsigned(At), nullptr, 3 * Common - Ours - Theirs};
    bool ReadNothing = Stmt.Reads.empty() && !Theirs;
    P.IsConvincing =
        Domain.tuple_dim() && (Common ? 2 * Common >= std::min(Ours, Theirs)
                                      : ReadNothing && InMemory);
    if (!InMemory && (Common || (ReadNothing && Domain.tuple_dim())))
      Pairs.push_back(P);
    // An entry that reads nothing does not copy a temporary out.
    if (InMemory &&
        (Theirs || Ours || Stmt.Reads.empty() || !Stmt.copiedRead()))
      for (auto [Position, U] : enumerate(E.Writes))
        if (Alike(Uses.back(), U)) {
          P.Write = &U;
          P.Displacement = std::abs(int(Position) - Stores);
          Pairs.push_back(P);
        }
  }
}

/// Whether the arrays and loops of \p P agree with those of the pairs so far.
bool Matching::isConsistent(const Pair &P) const {
  if (Accepted.empty())
    return P.IsConvincing && !File.Statements[P.Entry].IsTaken;
  unsigned Id = S.Statements[P.Stmt].Write.ArrayId;
  return all_of(Accepted, [&](const Pair *Old) {
    // All lie in the outer loops, and those of one entry in one nest.
    unsigned Shared =
        Outer + (Old->Entry == P.Entry && S.Statements[P.Stmt].depth() > Outer);
    return (P.Stmt == Old->Stmt ||
            S.commonDepth(P.Stmt, Old->Stmt) >= Shared) &&
           (!P.Write || !Old->Write ||
            (P.Write->Array == Old->Write->Array) ==
                (Id == S.Statements[Old->Stmt].Write.ArrayId));
  });
}

/// The most likely of the open pairs. The deepest tell the most.
Matching::Pair *Matching::nextPair() {
  spendOnScan(S.ctx(), Pairs.size() * (Accepted.size() + 1));
  Pair *Best = nullptr;
  std::tuple<unsigned, bool, bool, int, int, int, bool, int> Most;
  for (Pair &P : Pairs) {
    if (P.IsSettled || !isConsistent(P))
      continue;
    int Crossed = 0, Clashes = 0;
    bool IsFree = !File.Statements[P.Entry].IsTaken;
    for (const Pair *Old : Accepted) {
      Crossed += (Old->Stmt < P.Stmt && Old->Entry > P.Entry) ||
                 (Old->Stmt > P.Stmt && Old->Entry < P.Entry);
      if (Old->Write)
        Clashes += any_of(S.Statements[P.Stmt].Reads, [&](const Access &A) {
                     return A.ArrayId == S.Statements[Old->Stmt].Write.ArrayId;
                   }) != any_of(File.Statements[P.Entry].Reads, [&](auto &U) {
                     return U.Array == Old->Write->Array;
                   });
      IsFree &= Old->Entry != P.Entry || Old->Write != P.Write;
    }
    std::tuple Rank{S.Statements[P.Stmt].depth(),
                    P.Write != nullptr,
                    !P.IsPartial,
                    -Crossed,
                    P.Likeness,
                    -Clashes,
                    IsFree,
                    -P.Displacement};
    if (!Best || Rank > Most)
      std::tie(Best, Most) = std::tuple(&P, Rank);
  }
  return Best;
}

/// \p Bound, extended so that of the domains of \p P one contains the other.
std::optional<Matching::Names> Matching::bind(const Pair &P,
                                              Names Bound) const {
  const isl::set &Ours = Domains.at(P.Stmt),
                 &Theirs = File.Statements[P.Entry].Domain;
  for (const std::string &Name : parametersOf(Theirs)) {
    if (Bound.count(Name))
      continue;
    for (const std::string &Own : parametersOf(Ours))
      if (!is_contained(make_second_range(Bound), Own)) {
        Bound[Name] = Own;
        if (std::optional<Names> All = bind(P, Bound))
          return All;
        Bound.erase(Name);
      }
    // It may only say that some other loop is not empty.
    Bound[Name] = "";
  }
  for (auto Each = Bound.begin(); Each != Bound.end();)
    Each = Each->second.empty() ? Bound.erase(Each) : std::next(Each);
  isl::set Common = translated(Theirs, Bound).intersect_params(Ours.params());
  if (Common.is_empty() ||
      !(Ours.is_subset(Common) || Common.is_subset(Ours)) ||
      isl_set_is_bounded(Common.get()) != isl_bool_true)
    return std::nullopt;
  return Bound;
}

void Matching::settle(Pair &P) {
  PollyFile::Entry &E = File.Statements[P.Entry];
  std::optional<Names> Bound = bind(P, Parameters);
  P.IsSettled = true;
  if (!Bound)
    return;
  isl::set Theirs = translated(E.Domain, *Bound), Left = Domains.at(P.Stmt);
  // One entry for all of the statement is better, if there is one.
  if (!Left.is_subset(Theirs) && !std::exchange(P.IsPartial, true)) {
    P.IsSettled = false;
    return;
  }
  Fitting.push_back(&P);
  for (const Pair *Old : Accepted)
    if (Old->Stmt == P.Stmt)
      Left = Left.subtract(
          translated(File.Statements[Old->Entry].Domain, Parameters));
  if (Left.intersect(Theirs).is_empty())
    return;
  Parameters = *Bound;
  Accepted.push_back(&P);
  Shares[P.Stmt].push_back({&E, Left.intersect(Theirs)});
}

Matching::Matching(const Scop &S, PollyFile &File, unsigned Outer,
                   const BitVector &Taken)
    : File(File), Outer(Outer), S(S) {
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    unsigned Line = Stmt.Loc ? Stmt.Loc.getLine() : 0;
    if (!Taken[Index] && Stmt.depth() >= Outer &&
        (!Line || !File.LastLine ||
         (File.FirstLine <= Line && Line <= File.LastLine)))
      propose(Index);
  }
  while (Pair *P = nextPair())
    settle(*P);
}

uint64_t Matching::weight() const {
  // A SCoP inside loops has one of their iterators as a parameter, and all of
  // it is here.
  if (Outer &&
      (!is_contained(make_second_range(Parameters), outerName(Outer - 1)) ||
       File.Statements[Accepted[0]->Entry].Domain.tuple_dim() < File.depth()))
    return 0;
  std::set<unsigned> Entries;
  uint64_t Sum = 0;
  for (const Pair *P : Accepted)
    if (Entries.insert(P->Entry).second)
      Sum += uint64_t(64 + std::clamp(P->Likeness, -8, 8))
             << std::min(2 * File.Statements[P->Entry].Domain.tuple_dim(), 40U);
  return Sum;
}

void Matching::checkDomains(bool MayLackInstances) const {
  for (const Pair *P : Accepted) {
    const PollyFile::Entry &E = File.Statements[P->Entry];
    const isl::set &Own = Domains.at(P->Stmt);
    isl::set Ours = Own, Theirs = translated(E.Domain, Parameters)
                                      .intersect_params(Own.params());
    for (const Share &Each : Shares.at(P->Stmt))
      Ours = Ours.subtract(Each.Instances);
    for (const Pair *Other : Fitting)
      if (Other->Entry == P->Entry)
        Theirs = Theirs.subtract(Domains.at(Other->Stmt));
    // Outside nests, Polly parks scalars in cells that the program writes less.
    if (P->Write &&
        (!Ours.is_empty() ||
         (!Theirs.is_empty() && Own.tuple_dim() > 1 && !MayLackInstances)))
      throw JScopError{
          E.Field + ".domain",
          "that of " + E.Name + " differs from the program, which has " +
              toString(withName(Own.gist_params(S.Context), E.Name)),
          File.Path};
  }
}

void Matching::claim() {
  for (const Pair *P : Fitting)
    File.Statements[P->Entry].Fits = true;
  for (const Pair *P : Accepted)
    File.Statements[P->Entry].IsTaken = true;
}

isl::map Matching::timesOf(const PollyFile::Entry &E, unsigned Stmt,
                           const std::optional<isl::set> &Part) const {
  isl::map Times = translated(E.Times.wrap(), Parameters).unwrap();
  const Statement &Own = S.Statements[Stmt];
  unsigned Dims = E.Domain.tuple_dim();
  Times =
      toFileTerms(S, Own, Outer, Dims, tiledDims(E.Times)).apply_range(Times);
  if (Part)
    Times = Times.intersect_domain(
        toFileTerms(S, Own, Outer, Dims).intersect_range(*Part).domain());
  for (unsigned Dim = 0; Dim < Outer; ++Dim)
    Times = Times.wrap().project_out_param(outerName(Dim)).unwrap();
  return Times;
}

} // namespace polyloom
