#include "Matching.h"

#include "PollyTerms.h"

#include <set>

using namespace llvm;

namespace polyloom {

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
