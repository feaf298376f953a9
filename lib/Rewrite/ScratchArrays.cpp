#include "Steps.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/Pipelines.h"
#include "polyloom/Model/Sizes.h"

using namespace llvm;

namespace polyloom {

/// How many outer loops all use the same cells in \p Uses.
static unsigned reusingLoops(const Scop &S, ArrayRef<Effect> Uses) {
  const Statement &First = S.Statements[Uses[0].Stmt];
  unsigned Depth = First.depth();
  for (const Effect &Use : Uses) {
    if (Use.Cells->Cells != 1 || Use.Cells->Ty != First.Write.Ty)
      return 0;
    Depth = std::min(Depth, S.commonDepth(Uses[0].Stmt, Use.Stmt));
    Depth =
        std::min<unsigned>(Depth, countr_zero(iteratorsOf(*Use.Cells, Depth)));
  }
  return Depth;
}

/// The iterations of the outer \p Depth loops, each with the cells that it is
/// the last to write, if they form one convex set.
static std::optional<isl::set> lastWrites(const Scop &S, ArrayRef<Effect> Uses,
                                          unsigned Depth) {
  unsigned Rank = Uses[0].Cells->Subscripts.size();
  isl::map Writers =
      isl::map::empty(relationOf(setSpace(S.ctx(), Rank).universe_set(), {})
                          .space()
                          .domain()
                          .add_unnamed_tuple(Depth));
  for (const Effect &Use : Uses)
    if (Use.writes())
      Writers = Writers.unite(isl::manage(
          isl_map_project_out(cellsOf(S, Use).reverse().release(), isl_dim_out,
                              Depth, S.Statements[Use.Stmt].depth() - Depth)));
  isl::set Last = Writers.intersect_params(S.Context)
                      .coalesce()
                      .lexmax()
                      .reverse()
                      .wrap()
                      .flatten()
                      .coalesce();
  return Last.n_basic_set() == 1 ? std::optional(Last) : std::nullopt;
}

/// Copies the \p Last values from \p Temp to the array of \p Original, after
/// the statement \p LastUser.
static void copyOut(Scop &S, const isl::set &Last, unsigned Temp,
                    const Access &Original, unsigned LastUser) {
  unsigned Depth = S.Arrays[Temp].Depth;
  const Statement &After = S.Statements[LastUser];
  Statement Copy{Last.gist_params(S.Context)};
  Copy.Id = S.newStatementId();
  Copy.Loc = After.Loc;
  Copy.Loops.assign(After.Loops.begin(), After.Loops.begin() + Depth);
  Copy.Write = Original;
  for (auto [Dim, Subscript] : enumerate(Copy.Write.Subscripts)) {
    Subscript = dimensionOn(Last.space(), Depth + Dim);
    Copy.Loops.push_back(S.Loops.size());
    S.Loops.push_back({"e" + std::to_string(Dim), Copy.Loc});
  }
  Copy.Reads.push_back(
      S.temporaryAccess(Temp, Copy.depth(), Copy.Write.Subscripts));
  Copy.Nodes.push_back({Node::Read, Original.Ty});
  S.Statements.insert(S.Statements.begin() + endOfNest(S, LastUser, Depth),
                      Copy);
}

static void privatize(Scop &S, unsigned Id) {
  Effects Uses = effectsOn(S, Id);
  bool IsKept = S.Arrays[Id].isLiveOut();
  if (Uses.empty() || Uses[0].Stmt == Uses.back().Stmt ||
      S.Statements[Uses[0].Stmt].Write.ArrayId != Id ||
      (IsKept &&
       any_of(Uses, [](const Effect &E) { return E.K == Effect::MayWrite; })))
    return;
  unsigned Depth = reusingLoops(S, Uses), LastUser = Uses.back().Stmt;
  // Copies of a whole grid for each time step would not fit anywhere.
  if (Depth < S.Arrays[Id].Strides.size())
    return;
  // The sizes at which an iteration reads more than it has filled.
  isl::set Stale = isl::set::empty(S.Context.space());
  for (const Effect &Use : Uses) {
    if (!Use.writes())
      Stale = Stale.unite(exposedCells(S, Use, Depth).params());
    if (!Stale.is_empty() &&
        (IsKept || !Stale.is_disjoint(sampleParameters(S, UsualLength))))
      return;
  }
  std::optional<isl::set> Last =
      IsKept ? lastWrites(S, Uses, Depth) : std::nullopt;
  if (IsKept && !Last)
    return;
  if (!Stale.is_empty())
    S.assumeForm(Stale,
                 "more of " + S.Arrays[Id].Name + " is read than filled");

  Access Original = S.Statements[Uses[0].Stmt].Write;
  unsigned Temp =
      S.addTemporary(S.Arrays[Id].Name + "_private", Original.Ty, Depth);
  S.Arrays[Temp].Extent = S.Arrays[Id].Extent;
  for (Statement &Stmt : S.Statements)
    for (Access &A : Stmt.accesses())
      if (A.ArrayId == Id)
        A = S.temporaryAccess(Temp, Stmt.depth(), A.Subscripts);
  if (Last)
    copyOut(S, *Last, Temp, Original, LastUser);
}

bool privatizeScratchArrays(Scop &S) {
  size_t Count = S.Arrays.size();
  for (unsigned Id = 0; Id < Count; ++Id)
    if (const Array &A = S.Arrays[Id];
        A.K == Array::Memory && A.Written && !A.Indirect)
      privatize(S, Id);
  return S.Arrays.size() > Count;
}

} // namespace polyloom
