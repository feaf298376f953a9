// The nests of a pipeline get common loops over tiles of its results. Each tile
// computes the part of each stage that it needs, and so repeats the margins
// that it shares with its neighbours. The stages then stay in the cache, and
// the tiles are independent.

#include "Steps.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/Pipelines.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/Type.h"

#include <map>
#include <set>

using namespace llvm;

namespace polyloom {

/// The sides of a tile, for one to three subscripts. The last is halved until
/// the stages take no more than so many bytes, which most second caches hold;
/// long rows serve the prefetcher better than the first cache would.
constexpr int64_t TileSides[][3] = {{1024}, {32, 4096}, {8, 16, 1024}};
constexpr int64_t MaxTileBytes = 512 << 10, LeastRowCells = 128;
/// The farthest that a cell may lie from the instance that reads it.
constexpr int64_t MaxOffset = 1024;
/// A subscript with fewer values, as for colours, is not tiled.
constexpr int64_t LeastTiledLength = 48;
/// The most that the margins may add to a tile, as a share of it.
constexpr double MaxRepeatedShare = 1;

namespace {
/// The values from Low to High.
struct Interval {
  int64_t Low, High;
};
using Margins = SmallVector<Interval, 3>;
using Place = SmallVector<isl::pw_aff, 3>;

class StageTiler {
public:
  /// For the statements from \p Begin up to \p End, below \p Depth loops.
  StageTiler(Scop &S, unsigned Begin, unsigned End, unsigned Depth)
      : S(S), Begin(Begin), End(End), Depth(Depth) {}
  bool run();

private:
  /// Whether each tile may have its own copy of the array.
  bool isOwn(unsigned Id) const {
    return Stages.count(Id) || S.Arrays[Id].Depth > Depth;
  }
  SmallVector<unsigned, 3> tiledSubscripts(unsigned Id) const;
  Place placeOf(const Access &A) const;
  bool findStages();
  void chooseSides(size_t Rank);
  bool findPlaces();
  std::optional<Margins> offsetsOf(unsigned Stmt, const Access &A) const;
  bool findMargins();
  bool findOrigin();
  void tile(unsigned Stmt, unsigned FirstLoop);
  void shrink(unsigned Id);

  Scop &S;
  unsigned Begin, End, Depth;
  /// With the types of their cells.
  std::map<unsigned, Type *> Stages;
  SmallVector<int64_t, 3> Sides;
  /// Where each instance of a statement lies, among the results.
  std::map<unsigned, Place> Places;
  /// The same for each copy of a variable, by array.
  std::map<unsigned, Place> OfVariables;
  /// For each array that is written, by how much its part in a tile starts and
  /// ends later than the tile.
  std::map<unsigned, Margins> Needs;
  /// Where the first tile starts.
  SmallVector<int64_t, 3> Origin;
};
} // namespace

static std::optional<int64_t> lengthOf(const Range &Values) {
  // isl takes no fraction here, even if it is whole wherever it is defined.
  isl::val Most = Values.High.sub(Values.Low).floor().max_val();
  return Most.is_int() && Most.lt(LeastTiledLength)
             ? std::optional(toInt(Most) + 1)
             : std::nullopt;
}

SmallVector<unsigned, 3> StageTiler::tiledSubscripts(unsigned Id) const {
  const Array &A = S.Arrays[Id];
  SmallVector<unsigned, 3> Tiled;
  for (auto [Dim, Values] : enumerate(A.Extent))
    if (!lengthOf(Values))
      Tiled.push_back(A.Depth + Dim);
  return Tiled;
}

Place StageTiler::placeOf(const Access &A) const {
  return Place(map_range(tiledSubscripts(A.ArrayId),
                         [&](unsigned Dim) { return A.Subscripts[Dim]; }));
}

bool StageTiler::findStages() {
  for (unsigned Stmt : seq(Begin, End))
    if (const Access &A = S.Statements[Stmt].Write; S.Arrays[A.ArrayId].IsStage)
      Stages[A.ArrayId] = A.Ty;
  for (auto [Id, Ty] : Stages)
    for (const Effect &Use : effectsOn(S, Id))
      if (Use.Stmt < Begin || Use.Stmt >= End || Use.Cells->Ty != Ty ||
          Use.Cells->Cells != 1 ||
          (S.Arrays[Id].isLiveIn() && !Use.writes() &&
           !exposedCells(S, Use, Depth).is_empty()))
        return false;
  return true;
}

void StageTiler::chooseSides(size_t Rank) {
  Sides.assign(TileSides[Rank - 1], TileSides[Rank - 1] + Rank);
  double Bytes = 0;
  for (auto [Id, Ty] : Stages) {
    double Own = std::max(1U, Ty->getScalarSizeInBits() / CHAR_BIT);
    for (const Range &Values : S.Arrays[Id].Extent)
      Own *= double(lengthOf(Values).value_or(1));
    Bytes += Own;
  }
  while (Sides.back() > LeastRowCells &&
         Bytes * double(product_of(Sides)) > MaxTileBytes)
    Sides.back() /= 2;
}

/// A statement lies where it writes. One that writes a variable of its nest
/// lies where those do that read it.
bool StageTiler::findPlaces() {
  size_t Rank = tiledSubscripts(Stages.begin()->first).size();
  if (!Rank || Rank > std::size(TileSides))
    return false;
  chooseSides(Rank);
  for (unsigned Stmt : reverse(seq(Begin, End))) {
    const Statement &Each = S.Statements[Stmt];
    const Array &Target = S.Arrays[Each.Write.ArrayId];
    Place &At = Places[Stmt];
    if (Target.Depth > Depth)
      for (const isl::pw_aff &F : OfVariables[Each.Write.ArrayId])
        At.push_back(resized(F, Each.depth()));
    else if (Each.Write.isAffine() && Each.Write.Cells == 1 &&
             (Stages.count(Each.Write.ArrayId) || Target.K == Array::Memory ||
              Target.K == Array::Rows))
      At = placeOf(Each.Write);
    if (At.size() != Rank || reusesAcross(Each, {0, At}, Depth))
      return false;
    for (const Access &A : Each.Reads)
      if (unsigned Copies = S.Arrays[A.ArrayId].Depth; Copies > Depth) {
        if (iteratorsOf({0, At}, Each.depth()) >> Copies)
          return false;
        OfVariables.try_emplace(A.ArrayId,
                                Place(map_range(At, [&](const isl::pw_aff &F) {
                                  return resized(F, Copies);
                                })));
      }
  }
  return true;
}

/// How far the cells of \p A lie from the instances of \p Stmt.
std::optional<Margins> StageTiler::offsetsOf(unsigned Stmt,
                                             const Access &A) const {
  const Statement &Each = S.Statements[Stmt];
  Place Cells = S.Arrays[A.ArrayId].Depth > Depth ? OfVariables.at(A.ArrayId)
                                                  : placeOf(A);
  if (Cells.size() != Sides.size() || A.Address || A.Cells != 1)
    return std::nullopt;
  Margins Offsets;
  for (auto [Cell, Own] : zip(Cells, Places.at(Stmt))) {
    auto [Low, High] = rangeOn(Each.Domain.intersect_params(S.Context),
                               resized(Cell, Each.depth()).sub(Own));
    if (!Low.is_int() || !High.is_int() || Low.abs().gt(MaxOffset) ||
        High.abs().gt(MaxOffset))
      return std::nullopt;
    Offsets.push_back({toInt(Low), toInt(High)});
  }
  return Offsets;
}

bool StageTiler::findMargins() {
  std::set<unsigned> Written;
  for (unsigned Stmt : seq(Begin, End))
    if (unsigned Id = S.Statements[Stmt].Write.ArrayId; isOwn(Id))
      Written.insert(Id);
    else
      Needs[*Written.insert(Id).first] = Margins(Sides.size(), {0, 0});
  auto Covers = [](const Margins &Outer, const Margins &Inner) {
    return all_of_zip(Outer, Inner, [](Interval X, Interval Y) {
      return X.Low <= Y.Low && X.High >= Y.High;
    });
  };
  // A second pass finds whether a later statement wants more than it was given.
  for (bool IsCheck : {false, true})
    for (unsigned Stmt : reverse(seq(Begin, End))) {
      const Statement &Each = S.Statements[Stmt];
      if (!Needs.count(Each.Write.ArrayId))
        return false;
      for (const Access &A : Each.Reads) {
        if (!Written.count(A.ArrayId))
          continue;
        std::optional<Margins> Wanted = offsetsOf(Stmt, A);
        if (!Wanted)
          return false;
        for (auto [Sum, Own] : zip(*Wanted, Needs.at(Each.Write.ArrayId)))
          Sum = {Sum.Low + Own.Low, Sum.High + Own.High};
        Margins &Given = Needs.try_emplace(A.ArrayId, *Wanted).first->second;
        if (!Covers(Given, *Wanted) && (IsCheck || !isOwn(A.ArrayId)))
          return false;
        for (auto [Hull, Part] : zip(Given, *Wanted))
          Hull = {std::min(Hull.Low, Part.Low), std::max(Hull.High, Part.High)};
      }
    }
  return all_of(make_second_range(Needs), [&](const Margins &Each) {
    double Growth = 1;
    for (auto [Side, Ends] : zip(Sides, Each))
      Growth *= double(Side + Ends.High - Ends.Low) / double(Side);
    return Growth <= 1 + MaxRepeatedShare;
  });
}

/// Every instance must be in some tile, if only for errno.
bool StageTiler::findOrigin() {
  Origin.assign(Sides.size(), INT64_MAX);
  for (unsigned Stmt : seq(Begin, End)) {
    const Statement &Each = S.Statements[Stmt];
    for (auto [First, At, Ends] :
         zip(Origin, Places[Stmt], Needs[Each.Write.ArrayId])) {
      isl::val Least =
          At.intersect_domain(Each.Domain.intersect_params(S.Context))
              .floor()
              .min_val();
      if (!Least.is_int())
        return false;
      First = std::min(First, toInt(Least) - Ends.Low);
    }
  }
  return true;
}

void StageTiler::tile(unsigned Stmt, unsigned FirstLoop) {
  Statement &Each = S.Statements[Stmt];
  unsigned Rank = Sides.size();
  isl::space Space = setSpace(S.ctx(), Each.depth() + Rank);
  SmallVector<isl::aff> Old, Starts;
  for (unsigned Dim : seq(Each.depth()))
    Old.push_back(dimensionOn(Space, Dim < Depth ? Dim : Dim + Rank));
  Each.substitute(tupleOf(Space, Old));
  for (auto [Dim, At, Ends] :
       enumerate(Places[Stmt], Needs[Each.Write.ArrayId])) {
    Each.Loops.insert(Each.Loops.begin() + Depth + Dim, FirstLoop + Dim);
    isl::aff Tile = dimensionOn(Space, Depth + Dim);
    Starts.push_back(
        Tile.scale(Sides[Dim]).add_constant(toVal(Tile.ctx(), Origin[Dim])));
    isl::pw_aff Within = At.pullback(tupleOf(Space, Old)).sub(Starts.back());
    Each.Domain =
        Each.Domain.intersect(whereNonNegative(Tile))
            .intersect(whereNonNegative(Within.add_constant(-Ends.Low)))
            .intersect(
                whereNegative(Within.add_constant(-Sides[Dim] - Ends.High)));
  }
  for (Access &A : Each.accesses()) {
    if (!isOwn(A.ArrayId))
      continue;
    const Array &Of = S.Arrays[A.ArrayId];
    if (Stages.count(A.ArrayId))
      for (auto [Dim, Start] : zip(tiledSubscripts(A.ArrayId), Starts))
        A.Subscripts[Dim] = A.Subscripts[Dim].sub(Start);
    Place Copy;
    for (unsigned Dim : seq(std::max(Of.Depth, Depth) + Rank))
      Copy.push_back(dimensionOn(Space, Dim));
    Copy.append(A.Subscripts.begin() + Of.Depth, A.Subscripts.end());
    A.Subscripts = Copy;
  }
}

void StageTiler::shrink(unsigned Id) {
  Array Part{Array::Temporary, S.Arrays[Id].Name};
  Part.Life = Lifetime::Local;
  Part.Written = true;
  Part.Ty = Stages[Id];
  Part.Depth = Depth + Sides.size();
  unsigned Dim = 0;
  for (const Range &Whole : S.Arrays[Id].Extent) {
    if (std::optional<int64_t> Length = lengthOf(Whole)) {
      Part.Extent.push_back(Whole);
      Part.TileSides.push_back(*Length);
      continue;
    }
    auto [Low, High] = Needs[Id][Dim];
    isl::aff First = constantOn(S.Context.space(), Low);
    Part.TileSides.push_back(Sides[Dim++] + High - Low);
    Part.Extent.push_back(
        {First, First.add_constant(Part.TileSides.back() - 1)});
  }
  S.Arrays[Id] = Part;
}

bool StageTiler::run() {
  if (!findStages() || Stages.empty() || !findPlaces() || !findMargins() ||
      !findOrigin())
    return false;
  unsigned FirstLoop = S.Loops.size();
  for (unsigned Dim : seq(Sides.size()))
    S.Loops.push_back({"tile" + std::to_string(Dim), S.Statements[Begin].Loc});
  for (unsigned Stmt : seq(Begin, End))
    tile(Stmt, FirstLoop);
  for (unsigned Id : make_first_range(Needs))
    if (Stages.count(Id))
      shrink(Id);
    else if (isOwn(Id))
      S.Arrays[Id].Depth += Sides.size();
  return true;
}

/// Of the zeros that a stage starts with, mostly the borders are left to read.
static void trimFirstWrites(Scop &S) {
  constexpr unsigned MaxBorders = 6;
  for (auto [Id, A] : enumerate(S.Arrays)) {
    Effects Writes = A.IsStage ? writesTo(S, Id) : Effects();
    if (Writes.size() < 2)
      continue;
    Statement &First = S.Statements[Writes[0].Stmt];
    if (!First.Reads.empty() || First.setsErrno())
      continue;
    isl::set Live = liveWrites(S, Writes[0]);
    if (Live.is_empty())
      S.Statements.erase(S.Statements.begin() + Writes[0].Stmt);
    else if (Live.n_basic_set() <= MaxBorders && !Live.involves_locals())
      First.Domain = Live.gist_params(S.Context);
  }
}

bool tileStages(Scop &S) {
  if (!countStages(S) || S.OrdersErrno)
    return false;
  Scop Whole = S;
  trimFirstWrites(S);
  // Stages whose nests overlap form one pipeline.
  std::vector<Reach> Pipelines;
  for (auto [Id, A] : enumerate(S.Arrays))
    if (std::optional<Reach> Users = A.IsStage ? reachOf(S, Id) : std::nullopt)
      Pipelines.push_back({startOfNest(S, Users->First, Users->Depth),
                           endOfNest(S, Users->Last, Users->Depth) - 1,
                           Users->Depth});
  sort(Pipelines, [](auto &A, auto &B) { return A.First < B.First; });
  bool Changed = false;
  for (size_t Next = 0; Next < Pipelines.size();) {
    Reach All = Pipelines[Next];
    bool IsLevel = true;
    for (; Next < Pipelines.size() && Pipelines[Next].First <= All.Last;
         ++Next) {
      All.Last = std::max(All.Last, Pipelines[Next].Last);
      IsLevel &= Pipelines[Next].Depth == All.Depth;
    }
    Changed |=
        IsLevel && StageTiler(S, All.First, All.Last + 1, All.Depth).run();
  }
  if (!Changed)
    S = Whole;
  return Changed;
}

} // namespace polyloom
