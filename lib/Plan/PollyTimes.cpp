// Gives each statement of a Scop its times, from the files that match parts of
// it. Around those parts, the order is that of the source.

#include "polyloom/Plan/PollyFile.h"

#include "JsonField.h"
#include "Matching.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace polyloom {

/// The first and the last statement of the loop at \p Depth around \p Stmt.
static std::pair<unsigned, unsigned> extentOf(const Scop &S, unsigned Stmt,
                                              unsigned Depth) {
  unsigned First = Stmt, Last = Stmt;
  while (First && S.commonDepth(First - 1, Stmt) > Depth)
    --First;
  while (Last + 1 < S.Statements.size() &&
         S.commonDepth(Last + 1, Stmt) > Depth)
    ++Last;
  return {First, Last};
}

/// The times of \p Stmt in the source's outer \p Depth loops, and then \p Tail.
static isl::map outerTimes(const Scop &S, unsigned Stmt, unsigned Depth,
                           ArrayRef<int64_t> Tail) {
  isl::space Space = setSpace(S.ctx(), S.Statements[Stmt].depth());
  SmallVector<isl::aff> Rows;
  for (unsigned Dim = 0; Dim < Depth; ++Dim)
    append_values(Rows, constantOn(Space, extentOf(S, Stmt, Dim).first),
                  dimensionOn(Space, Dim));
  for (int64_t Value : Tail)
    Rows.push_back(constantOn(Space, Value));
  return tupleOf(Space, Rows).as_map();
}

namespace {
class TimeTable {
public:
  TimeTable(const Scop &S, ArrayRef<Dependence> Deps, bool MayLackInstances)
      : S(S), Deps(Deps), MayLackInstances(MayLackInstances),
        Taken(S.Statements.size()), Known(S.Statements.size()) {}

  /// Takes the best of \p Files for the statements that are left, if any fits.
  PollyFile *takeBest(ArrayRef<PollyFile *> Files);
  std::vector<Timing> finish();

private:
  bool keepsOrder(unsigned Stmt, const Timing &Own) const;
  void borrow(const Matching &M, unsigned Stmt, unsigned Place);
  void take(Matching &M);

  const Scop &S;
  ArrayRef<Dependence> Deps;
  bool MayLackInstances;
  BitVector Taken;
  std::vector<std::optional<Timing>> Known;
};
} // namespace

/// \p Times, after those that put \p Stmt at the \p Place of the file's SCoP,
/// or on one \p Side of it.
static Timing timingOf(const Scop &S, const Matching &M,
                       const PollyFile::Entry &E, unsigned Stmt, unsigned Place,
                       int64_t Side, const isl::map &Times) {
  return {outerTimes(S, Stmt, M.Outer, {Place, Side})
              .range_product(Times)
              .flatten_range(),
          E.Field + ".schedule", E.Name, /*MayTie=*/true, M.File.Path};
}

/// Whether \p Own keeps the dependences of \p Stmt on itself and on the
/// statements that have their times.
bool TimeTable::keepsOrder(unsigned Stmt, const Timing &Own) const {
  const isl::set &Domain = S.Statements[Stmt].Domain;
  return Own.Times.is_single_valued() &&
         Domain.intersect_params(S.Context).is_subset(Own.Times.domain()) &&
         all_of(Deps, [&](const Dependence &D) {
           unsigned Other = D.Source == Stmt ? D.Sink : D.Source;
           if ((D.Source != Stmt && D.Sink != Stmt) ||
               (Other != Stmt && !Known[Other]))
             return true;
           Timing Ends[] = {D.Source == Stmt ? Own : *Known[Other],
                            D.Sink == Stmt ? Own : *Known[Other]};
           padTimes(Ends);
           return D.Pairs.is_disjoint(isl::manage(
               isl_map_lex_gt_map(Ends[0].Times.copy(), Ends[1].Times.copy())));
         });
}

/// A statement that Polly has none for, such as one that passes a scalar on,
/// runs with the nearest that it can, or else before or after all.
void TimeTable::borrow(const Matching &M, unsigned Stmt, unsigned Place) {
  SmallVector<unsigned> Lenders(make_first_range(M.Shares));
  stable_sort(Lenders, [&](unsigned A, unsigned B) {
    auto Distance = [&](unsigned To) {
      return std::tuple(-int(S.commonDepth(Stmt, To)),
                        S.Statements[To].depth() != S.Statements[Stmt].depth(),
                        std::abs(int(To) - int(Stmt)), To < Stmt);
    };
    return Distance(A) < Distance(B);
  });
  SmallSetVector<const PollyFile::Entry *, 8> Entries;
  for (unsigned Lender : Lenders)
    Entries.insert(M.Shares.at(Lender)[0].Of);
  for (const PollyFile::Entry &E : M.File.Statements)
    Entries.insert(&E);
  auto Try = [&](const PollyFile::Entry &E, int64_t Side,
                 const isl::map &Times) {
    Timing &Own =
        Known[Stmt].emplace(timingOf(S, M, E, Stmt, Place, Side, Times));
    return keepsOrder(Stmt, Own);
  };
  for (const PollyFile::Entry *E : Entries)
    if (Try(*E, 0, M.timesOf(*E, Stmt)))
      return;
  // If neither side will do, the check of all dependences says why.
  for (int64_t Side : {-1, 1})
    if (Try(*Entries[0], Side,
            outerTimes(S, Stmt, S.Statements[Stmt].depth(), {Stmt})))
      return;
}

void TimeTable::take(Matching &M) {
  M.checkDomains(MayLackInstances);
  M.claim();
  unsigned First = extentOf(S, M.Shares.begin()->first, M.Outer).first,
           Last = extentOf(S, M.Shares.rbegin()->first, M.Outer).second;
  for (const auto &[Stmt, Shares] : M.Shares) {
    isl::map Times = M.timesOf(*Shares[0].Of, Stmt);
    if (Shares.size() > 1) {
      Times = isl::map::empty(Times.space());
      for (const Matching::Share &Each : Shares) {
        Timing Both[] = {{Times}, {M.timesOf(*Each.Of, Stmt, Each.Instances)}};
        padTimes(Both);
        Times = Both[0].Times.unite(Both[1].Times);
      }
    }
    if (Times.is_single_valued() &&
        S.Statements[Stmt].Domain.intersect_params(S.Context).is_subset(
            Times.domain()))
      Known[Stmt] = timingOf(S, M, *Shares[0].Of, Stmt, First, 0, Times);
    else if (S.Arrays[S.Statements[Stmt].Write.ArrayId].K != Array::Temporary)
      throw JScopError{Shares[0].Of->Field + ".schedule",
                       "it has a parameter that no domain tells the meaning of",
                       M.File.Path};
  }
  for (unsigned Stmt : seq_inclusive(First, Last)) {
    if (!Known[Stmt])
      borrow(M, Stmt, First);
    Taken.set(Stmt);
  }
}

PollyFile *TimeTable::takeBest(ArrayRef<PollyFile *> Files) {
  unsigned Depth = 0;
  for (const Statement &Stmt : S.Statements)
    Depth = std::max(Depth, Stmt.depth());
  std::unique_ptr<Matching> Best;
  for (unsigned Outer = 0; Outer < Depth; ++Outer)
    for (PollyFile *File : Files)
      if (auto M = std::make_unique<Matching>(S, *File, Outer, Taken);
          M->weight() > (Best ? Best->weight() : 0))
        Best = std::move(M);
  if (Best)
    take(*Best);
  return Best ? &Best->File : nullptr;
}

std::vector<Timing> TimeTable::finish() {
  if (Taken.none())
    return {};
  const Timing &Any = *Known[Taken.find_first()];
  std::vector<Timing> All;
  for (auto [Index, Stmt] : enumerate(S.Statements))
    All.push_back(Known[Index].value_or(
        Timing{outerTimes(S, Index, Stmt.depth(), {int64_t(Index)}), Any.Field,
               statementName(Index), /*MayTie=*/true, Any.Path}));
  padTimes(All);
  return All;
}

std::vector<Timing> timesFromPolly(const Scop &S, ArrayRef<Dependence> Deps,
                                   bool MayLackInstances,
                                   std::list<PollyFile> &Files) {
  TimeTable Table(S, Deps, MayLackInstances);
  SmallVector<PollyFile *> Left(make_pointer_range(Files));
  while (PollyFile *Used = Table.takeBest(Left))
    erase(Left, Used);
  return Table.finish();
}

} // namespace polyloom
