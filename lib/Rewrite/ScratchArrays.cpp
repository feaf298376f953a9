#include "Steps.h"
#include "polyloom/Model/Dependences.h"

using namespace llvm;

namespace polyloom {

/// How many outer loops all use the same cells of the array \p Id.
static unsigned reusingLoops(const Scop &S, unsigned Id,
                             ArrayRef<unsigned> Users) {
  const Statement &First = S.Statements[Users[0]];
  unsigned Depth = First.depth();
  for (unsigned User : Users) {
    const Statement &Stmt = S.Statements[User];
    Depth = std::min(Depth, S.commonDepth(Users[0], User));
    for (const Access &A :
         concat<const Access>(Stmt.Reads, ArrayRef(Stmt.Write))) {
      if (A.ArrayId != Id)
        continue;
      if (A.Cells != 1 || A.Ty != First.Write.Ty)
        return 0;
      for (unsigned Dim = 0; Dim < Depth; ++Dim)
        if (any_of(A.Subscripts, [&](auto &F) { return involves(F, Dim); }))
          Depth = Dim;
    }
  }
  return Depth;
}

/// Whether each read follows a write of its cell in the same iteration of the
/// outer \p Depth loops.
static bool isFilledFirst(const Scop &S, unsigned Id, ArrayRef<unsigned> Users,
                          unsigned Depth) {
  for (unsigned Reader : Users)
    for (const Access &A : S.Statements[Reader].Reads) {
      if (A.ArrayId != Id)
        continue;
      isl::set Left = S.Statements[Reader].Domain.intersect_params(S.Context);
      for (unsigned Writer : Users)
        if (const Statement &W = S.Statements[Writer];
            W.Write.ArrayId == Id && !Left.is_empty())
          Left = Left.subtract(
              equated(conflictsOf(S, Writer, W.Write, Reader, A), Depth)
                  .range());
      if (!Left.is_empty())
        return false;
    }
  return true;
}

static void privatize(Scop &S, unsigned Id) {
  SmallVector<unsigned> Users;
  for (auto [Index, Stmt] : enumerate(S.Statements))
    if (touches(Stmt, Id))
      Users.push_back(Index);
  if (Users.size() < 2 || S.Statements[Users[0]].Write.ArrayId != Id ||
      any_of(Users, [&](unsigned User) {
        return S.Statements[User].Guard &&
               S.Statements[User].Write.ArrayId == Id;
      }))
    return;
  unsigned Depth = reusingLoops(S, Id, Users);
  // Copies of a whole grid for each time step would not fit anywhere.
  if (Depth < S.Arrays[Id].Strides.size() ||
      !isFilledFirst(S, Id, Users, Depth))
    return;

  // Each cell is copied out in the last iteration that writes it.
  Access Original = S.Statements[Users[0]].Write;
  unsigned Rank = Original.Subscripts.size();
  isl::map Writers =
      isl::map::empty(relationOf(setSpace(S.ctx(), Rank).universe_set(), {})
                          .space()
                          .domain()
                          .add_unnamed_tuple(Depth));
  for (unsigned User : Users)
    if (const Statement &W = S.Statements[User]; W.Write.ArrayId == Id)
      Writers = Writers.unite(isl::manage(
          isl_map_project_out(W.relation(W.Write).reverse().release(),
                              isl_dim_out, Depth, W.depth() - Depth)));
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
  for (unsigned User : Users) {
    Statement &Stmt = S.Statements[User];
    for (Access &A : concat<Access>(Stmt.Reads, MutableArrayRef(Stmt.Write)))
      if (A.ArrayId == Id)
        Redirect(A, Stmt.depth());
  }

  const Statement &After = S.Statements[Users.back()];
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
  unsigned At = Users.back() + 1;
  while (At < S.Statements.size() && S.commonDepth(Users.back(), At) > Depth)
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
