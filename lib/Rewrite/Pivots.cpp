// Index-set splitting at a pivot: an iteration that overwrites a cell which all
// iterations of its loop read. The dependences run towards it from one side and
// away from it on the other, so the parts before and after it are parallel.
// Any loop with such an iteration is split, if it is innermost.
//
// An outer loop is split only in a sweep, as of Floyd-Warshall and its kin,
// where each step updates a matrix from one of its own rows and columns. There
// the parts read copies, and what is left of each is a plain accumulation. A
// split triples the statements, and pays in an outer loop only because a
// contraction then takes them. JScop 1 files name the parts, so a wider rule
// would have to be another step.

#include "Steps.h"

using namespace llvm;

namespace polyloom {

namespace {
struct Pivot {
  /// The statement, and its read that does not move with the loop.
  unsigned Stmt, Read;
  /// How far past the pivot an iteration is, on the loops down to this one.
  isl::aff Distance;
};
} // namespace

static std::optional<Pivot> findPivot(const Scop &S, unsigned Index,
                                      unsigned Dim) {
  const Statement &Stmt = S.Statements[Index];
  const Access &Write = Stmt.Write;
  for (auto [Number, Read] : enumerate(Stmt.Reads)) {
    if (Read.ArrayId != Write.ArrayId || S.Arrays[Write.ArrayId].Indirect ||
        iteratorsOf(Read, Stmt.depth()) >> Dim & 1)
      continue;
    for (auto [Written, Used] : zip(Write.Subscripts, Read.Subscripts)) {
      isl::pw_aff Gap = Written.sub(Used);
      if (!Gap.isa_aff() || Gap.involves_locals() ||
          coefficientOf(Gap.as_aff(), isl_dim_in, Dim) != 1 ||
          iteratorsOf({0, {Gap}}, Stmt.depth()) >> Dim > 1)
        continue;
      bool Hits =
          !Stmt.relation(Read).intersect(Stmt.relation(Write)).is_empty();
      if (Hits && !Stmt.Domain.is_disjoint(whereNegative(Gap)) &&
          !Stmt.Domain.is_disjoint(whereNegative(Gap.neg())))
        return Pivot{Index, unsigned(Number), resized(Gap, Dim + 1).as_aff()};
    }
  }
  return std::nullopt;
}

/// Whether \p Stmt is an update of a matrix in each step of one outer loop, and
/// may have its reads done ahead.
static bool isSweep(const Statement &Stmt) {
  return Stmt.depth() == 3 && iteratorsOf(Stmt.Write, 3) == 6 &&
         Stmt.Write.Cells == 1 &&
         (Stmt.Speculable ||
          (!Stmt.Guard &&
           all_of(Stmt.Nodes, [](const Node &N) { return N.K <= Node::Op; })));
}

/// Has \p User take its read \p Read, which does not move with its loop \p Dim,
/// from the temporary \p Copy. Returns the statement that fills that in.
static Statement readAhead(Scop &S, Statement &User, unsigned Read,
                           unsigned Dim, unsigned Copy) {
  Access Cell = User.Reads[Read];
  unsigned Other = Dim == 1 ? 2 : 1;
  isl::space Wide = setSpace(S.ctx(), 3), Flat = setSpace(S.ctx(), 2);
  SmallVector<isl::pw_aff, 2> Kept = {dimensionOn(Wide, 0),
                                      dimensionOn(Wide, Other)};
  Statement Fill{relationOf(User.Domain, Kept).range().coalesce(),
                 {User.Loops[0], User.Loops[Other]}};
  if (Dim == 1) {
    S.Loops.push_back(SourceLoop(S.Loops[User.Loops[Other]]));
    Fill.Loops[1] = S.Loops.size() - 1;
  }
  SmallVector<isl::aff, 3> Spread(3, dimensionOn(Flat, 1));
  Spread[0] = dimensionOn(Flat, 0);
  Fill.Reads = {Cell};
  for (isl::pw_aff &Subscript : Fill.Reads[0].Subscripts)
    Subscript = Subscript.pullback(tupleOf(Flat, Spread));
  Fill.Nodes = {{Node::Read, Cell.Ty}};
  Fill.Write = {Copy, {Spread[0], Spread[1]}, Cell.Ty};
  Fill.Id = S.newStatementId();
  Fill.Loc = User.Loc;
  for (Access &A : User.Reads)
    if (User.sameCells(A, Cell))
      A = {Copy, {Kept[0], Kept[1]}, Cell.Ty};
  return Fill;
}

/// Whether \p Part leaves what \p User reads through \p Read alone, as long as
/// the loops outside \p Dim stand still.
static bool leavesAlone(ArrayRef<Statement> Part, const Statement &User,
                        const Access &Read, unsigned Dim) {
  return all_of(Part, [&](const Statement &Stmt) {
    return Stmt.Write.ArrayId != Read.ArrayId ||
           equated(Stmt.relation(Stmt.Write)
                       .apply_range(User.relation(Read).reverse()),
                   Dim)
               .is_empty();
  });
}

/// Takes the loop \p Dim, which is at its pivot, from around \p Stmt, unless it
/// is needed to tell the copies of a temporary apart.
static void dropLoop(const Scop &S, Statement &Stmt, unsigned Dim,
                     const isl::aff &Distance) {
  if (any_of(Stmt.accesses(),
             [&](const Access &A) { return S.Arrays[A.ArrayId].Depth > Dim; }))
    return;
  isl::space Space = setSpace(S.ctx(), Stmt.depth() - 1);
  SmallVector<isl::aff, 4> Old;
  for (unsigned Each = 0; Each + 1 < Stmt.depth(); ++Each)
    Old.push_back(dimensionOn(Space, Each));
  Old.insert(Old.begin() + Dim, constantOn(Space, 0));
  Old[Dim] = isl::pw_aff(Distance)
                 .pullback(tupleOf(Space, ArrayRef(Old).take_front(Dim + 1)))
                 .as_aff()
                 .neg();
  Stmt.substitute(tupleOf(Space, Old));
  Stmt.Loops.erase(Stmt.Loops.begin() + Dim);
}

/// The instances in \p Where of the statements \p Body, in loops of their own
/// from \p Dim inwards.
static std::vector<Statement> partOf(Scop &S, ArrayRef<Statement> Body,
                                     unsigned Dim, const isl::set &Where) {
  std::vector<Statement> Part = Body.vec();
  std::map<unsigned, unsigned> Renamed;
  for (Statement &Stmt : Part) {
    Stmt.Domain =
        Stmt.Domain.intersect(resized(Where, Stmt.depth())).coalesce();
    for (unsigned &Loop : drop_begin(Stmt.Loops, Dim)) {
      if (Renamed.try_emplace(Loop, S.Loops.size()).second) {
        S.Loops.push_back(SourceLoop(S.Loops[Loop]));
        S.Loops.back().IsPart = true;
      }
      Loop = Renamed[Loop];
    }
  }
  return Part;
}

/// Splits the loop \p Dim, which holds the statements from \p First up to
/// \p End. The first part keeps their ids. \p Copies has the temporaries for
/// the two sides, once there are any.
static void split(Scop &S, unsigned First, unsigned End, unsigned Dim,
                  const Pivot &P, SmallVectorImpl<unsigned> &Copies) {
  std::vector<Statement> Parts;
  const Statement &Main = S.Statements[P.Stmt];
  for (int Side : {-1, 0, 1}) {
    isl::set Where =
        Side ? whereNegative(P.Distance.scale(-Side)) : whereZero(P.Distance);
    std::vector<Statement> Part =
        partOf(S, ArrayRef(S.Statements).slice(First, End - First), Dim, Where);
    if (Side >= 0)
      for (Statement &Stmt : Part)
        Stmt.Id = S.newStatementId();
    Statement &User = Part[P.Stmt - First];
    const Access &Read = Main.Reads[P.Read];
    if (Side && isSweep(Main) && leavesAlone(Part, User, Read, Dim)) {
      while (Copies.size() < 2) {
        Copies.push_back(S.addTemporary(
            "pivot" + std::to_string(S.Arrays.size()), Read.Ty, Dim));
        if (isl::set All = Main.Domain.intersect_params(S.Context); Dim == 1)
          S.Arrays.back().Extent = {{lowestOf(All, 2), highestOf(All, 2)}};
      }
      Parts.push_back(readAhead(S, User, P.Read, Dim, Copies[Side > 0]));
    }
    if (!Side && Part.size() == 1)
      dropLoop(S, User, Dim, P.Distance);
    append_range(Parts, Part);
  }
  erase_if(Parts, [](const Statement &Stmt) { return Stmt.Domain.is_empty(); });
  S.Statements.insert(S.Statements.erase(S.Statements.begin() + First,
                                         S.Statements.begin() + End),
                      Parts.begin(), Parts.end());
}

/// The statements that share the loop \p Dim with \p Index.
static std::pair<unsigned, unsigned> bodyOf(const Scop &S, unsigned Index,
                                            unsigned Dim) {
  unsigned First = Index, End = Index;
  while (First > 0 && S.commonDepth(First - 1, Index) > Dim)
    --First;
  while (End < S.Statements.size() && S.commonDepth(End, Index) > Dim)
    ++End;
  return {First, End};
}

bool splitAtPivots(Scop &S) {
  size_t Before = S.Loops.size();
  constexpr unsigned MaxBody = 2;
  for (unsigned Index = S.Statements.size(); Index-- > 0;) {
    unsigned Depth = S.Statements[Index].depth();
    if (Depth < 2 || bodyOf(S, Index, Depth - 1) != std::pair(Index, Index + 1))
      continue;
    auto [First, End] = bodyOf(S, Index, 1);
    std::optional<Pivot> Row =
        isSweep(S.Statements[Index]) && End - First <= MaxBody
            ? findPivot(S, Index, 1)
            : std::nullopt;
    SmallVector<unsigned, 2> Rows, Columns;
    size_t Rest = S.Statements.size() - (Row ? End : Index + 1);
    if (Row)
      split(S, First, End, 1, *Row, Rows);
    else
      First = Index;
    // The pivot's own row has no rows on either side of it, and stays whole.
    for (Index = S.Statements.size() - Rest; Index-- > First;)
      if (const Statement &Stmt = S.Statements[Index];
          Stmt.depth() == Depth &&
          (Rows.empty() || touches(Stmt, Rows[0]) || touches(Stmt, Rows[1])) &&
          bodyOf(S, Index, Depth - 1) == std::pair(Index, Index + 1))
        if (std::optional<Pivot> P = findPivot(S, Index, Depth - 1))
          split(S, Index, Index + 1, Depth - 1, *P, Columns);
    Index = First;
  }
  return S.Loops.size() > Before;
}

} // namespace polyloom
