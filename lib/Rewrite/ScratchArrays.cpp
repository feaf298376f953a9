#include "Steps.h"
#include "polyloom/Model/DataFlow.h"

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

static void privatize(Scop &S, unsigned Id) {
  Effects Uses = effectsOn(S, Id);
  if (Uses.empty() || Uses[0].Stmt == Uses.back().Stmt ||
      S.Statements[Uses[0].Stmt].Write.ArrayId != Id ||
      any_of(Uses, [](const Effect &E) { return E.K == Effect::MayWrite; }))
    return;
  unsigned Depth = reusingLoops(S, Uses), LastUser = Uses.back().Stmt;
  // Copies of a whole grid for each time step would not fit anywhere.
  if (Depth < S.Arrays[Id].Strides.size() ||
      any_of(
          Uses,
          [&](const Effect &Use) {
            return !Use.writes() && !exposedCells(S, Use, Depth).is_empty();
          }))
    return;

  // Each cell is copied out in the last iteration that writes it.
  Access Original = S.Statements[Uses[0].Stmt].Write;
  unsigned Rank = Original.Subscripts.size();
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
  if (Last.n_basic_set() != 1)
    return;

  unsigned Temp =
      S.addTemporary(S.Arrays[Id].Name + "_private", Original.Ty, Depth);
  S.Arrays[Temp].Extent = S.Arrays[Id].Extent;
  auto Redirect = [&](Access &A, unsigned Dims) {
    Access Private = S.temporaryAccess(Temp, Dims);
    Private.Subscripts.append(A.Subscripts);
    A = Private;
  };
  for (Statement &Stmt : S.Statements)
    for (Access &A : Stmt.accesses())
      if (A.ArrayId == Id)
        Redirect(A, Stmt.depth());

  const Statement &After = S.Statements[LastUser];
  Statement Copy{Last.gist_params(S.Context)};
  Copy.Id = S.newStatementId();
  Copy.Loc = After.Loc;
  Copy.Loops.assign(After.Loops.begin(), After.Loops.begin() + Depth);
  Copy.Write = Original;
  for (unsigned Dim = 0; Dim < Rank; ++Dim) {
    Copy.Write.Subscripts[Dim] = dimensionOn(Last.space(), Depth + Dim);
    Copy.Loops.push_back(S.Loops.size());
    S.Loops.push_back({"e" + std::to_string(Dim), Copy.Loc});
  }
  Redirect(Copy.Reads.emplace_back(Copy.Write), Copy.depth());
  Copy.Nodes.push_back({Node::Read, Original.Ty});
  unsigned At = LastUser + 1;
  while (At < S.Statements.size() && S.commonDepth(LastUser, At) > Depth)
    ++At;
  S.Statements.insert(S.Statements.begin() + At, Copy);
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
