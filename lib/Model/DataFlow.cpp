#include "polyloom/Model/DataFlow.h"

#include <isl/flow.h>

using namespace llvm;

namespace polyloom {

namespace {
/// An effect as isl's analysis gets it.
struct FlowEnd {
  const Scop &S;
  Effect Of;
  isl::map Cells;
  /// What isl has found to flow from it.
  std::optional<isl::map> Pairs;
};
} // namespace

/// The writes to the array of \p Use inside its outer \p Depth loops.
static Effects writesNear(const Scop &S, const Effect &Use, unsigned Depth) {
  Effects Writes = writesTo(S, Use.Cells->ArrayId);
  erase_if(Writes, [&](const Effect &Write) {
    return S.commonDepth(Write.Stmt, Use.Stmt) < Depth;
  });
  return Writes;
}

/// Gives each iteration of the outer \p Depth loops cells of its own.
static FlowEnd flowEndOf(const Scop &S, const Effect &E, unsigned Depth) {
  const Statement &Stmt = S.Statements[E.Stmt];
  Access Own = *E.Cells;
  for (unsigned Dim = 0; Dim < Depth; ++Dim)
    Own.Subscripts.insert(Own.Subscripts.begin(),
                          dimensionOn(Stmt.Domain.space(), Dim));
  return {S, E, Stmt.relation(Own).intersect_params(S.Context)};
}

/// Twice the loops that two ends share, plus one if the first is written first.
static int levelBefore(void *First, void *Second) {
  const auto *A = static_cast<FlowEnd *>(First),
             *B = static_cast<FlowEnd *>(Second);
  return int(2 * A->S.commonDepth(A->Of.Stmt, B->Of.Stmt)) +
         (A->Of.Stmt < B->Of.Stmt);
}

/// Must not throw, since isl calls it.
static isl_stat recordFlow(isl_map *Pairs, int, void *From, void *) {
  std::optional<isl::map> &All = static_cast<FlowEnd *>(From)->Pairs;
  if (All)
    Pairs = isl_map_union(Pairs, All->release());
  if (!Pairs)
    return isl_stat_error;
  All.emplace(isl::manage(Pairs));
  return isl_stat_ok;
}

SmallVector<Source, 2> sourcesOf(const Scop &S, const Effect &Read,
                                 unsigned Depth,
                                 function_ref<bool(unsigned)> Wanted) {
  Effects Writes = writesNear(S, Read, Depth);
  auto IsWanted = [&](const Effect &E) { return !Wanted || Wanted(E.Stmt); };
  if (none_of(Writes, [&](const Effect &Write) {
        return IsWanted(Write) &&
               !conflictsOf(S, Write, Read, Depth).is_empty();
      }))
    return {};

  // isl wants the same parameters at all ends.
  auto Align = [](isl::map &Map, const isl::map &Like) {
    Map = isl::manage(isl_map_align_params(Map.copy(), Like.space().release()));
  };
  FlowEnd Sink = flowEndOf(S, Read, Depth);
  std::vector<FlowEnd> Ends;
  for (const Effect &Write : Writes)
    Align(Sink.Cells, Ends.emplace_back(flowEndOf(S, Write, Depth)).Cells);
  for (FlowEnd &End : Ends)
    Align(End.Cells, Sink.Cells);

  isl_access_info *Problem = isl_access_info_alloc(
      Sink.Cells.copy(), &Sink, levelBefore, int(Ends.size()));
  for (FlowEnd &End : Ends)
    Problem = isl_access_info_add_source(Problem, End.Cells.copy(),
                                         End.Of.isCertain(), &End);
  isl_flow *Flow = isl_access_info_compute_flow(Problem);
  isl_stat Outcome = isl_flow_foreach(Flow, recordFlow, nullptr);
  isl_flow_free(Flow);
  if (Outcome != isl_stat_ok)
    throw isl::exception("the data flow was not found");

  SmallVector<Source, 2> Sources;
  for (const FlowEnd &End : Ends)
    if (IsWanted(End.Of) && End.Pairs && !End.Pairs->is_empty())
      Sources.push_back({End.Of.Stmt, *End.Pairs});
  return Sources;
}

/// The instances of \p Use that have a cell which none of \p Kills is sure to
/// write: afterwards if \p Use writes, and before if it reads. That takes no
/// search for the nearest write, which is the costly part of sourcesOf.
static isl::set uncovered(const Scop &S, const Effect &Use,
                          ArrayRef<Effect> Kills, unsigned Depth) {
  isl::set All = S.Statements[Use.Stmt].Domain.intersect_params(S.Context);
  isl::set Result = isl::set::empty(All.space());
  Access Cell = *Use.Cells;
  Cell.Cells = 1;
  Effect One{Use.K, Use.Stmt, &Cell};
  for (unsigned Count = 0; Count < Use.Cells->Cells; ++Count) {
    if (Count)
      Cell.Subscripts.back() = Cell.Subscripts.back().add_constant(1);
    isl::set Left = All;
    for (const Effect &Kill : Kills)
      if (Kill.isCertain() && !Left.is_empty())
        Left = Left.subtract(Use.writes()
                                 ? conflictsOf(S, One, Kill, Depth).domain()
                                 : conflictsOf(S, Kill, One, Depth).range());
    Result = Result.unite(Left);
  }
  return Result;
}

isl::set exposedCells(const Scop &S, const Effect &Read, unsigned Depth) {
  Effects Kills = writesNear(S, Read, Depth);
  // An update in place has read a cell by the time that it writes it.
  erase_if(Kills, [&](const Effect &Kill) {
    return Kill.Stmt == Read.Stmt &&
           S.Statements[Read.Stmt].sameCells(*Read.Cells, *Kill.Cells);
  });
  return uncovered(S, Read, Kills, Depth).apply(cellsOf(S, Read));
}

isl::set lastingWrites(const Scop &S, const Effect &Write, unsigned Depth) {
  Effects Kills = writesNear(S, Write, Depth);
  // The last statement is the most likely to settle it alone.
  return uncovered(S, Write, to_vector(reverse(Kills)), Depth);
}

isl::set liveWrites(const Scop &S, const Effect &Write) {
  unsigned Id = Write.Cells->ArrayId;
  isl::set All = S.Statements[Write.Stmt].Domain.intersect_params(S.Context);
  isl::set Live = S.Arrays[Id].isLiveOut() ? lastingWrites(S, Write)
                                           : isl::set::empty(All.space());
  for (const Effect &Read : readsOf(S, Id)) {
    if (All.is_subset(Live))
      break;
    for (const Source &From :
         sourcesOf(S, Read, S.Arrays[Id].Depth,
                   [&](unsigned Stmt) { return Stmt == Write.Stmt; }))
      if (isl::set Used = From.Pairs.domain(); !Used.is_subset(Live))
        Live = Live.unite(Used);
  }
  return Live.coalesce();
}

} // namespace polyloom
