// LLVM saves the load of a[i - 1] by carrying over what the last iteration
// loaded from, or stored to, a[i]. That chains the iterations together. Here
// the load is put back.

#include "Steps.h"
#include "polyloom/Model/Dependences.h"

using namespace llvm;

namespace polyloom {

namespace {
/// After statement From, a cell holds the value that a temporary was given.
struct Mirror {
  unsigned From;
  Access Cell;
};
} // namespace

static std::optional<Mirror> mirrorOf(const Scop &S, unsigned Writer) {
  const Statement &W = S.Statements[Writer];
  auto IsPlain = [&](const Access &A) {
    const Array &Arr = S.Arrays[A.ArrayId];
    return Arr.K != Array::Temporary && !Arr.Indirect &&
           all_of(A.Subscripts, [](auto &F) { return F.isa_aff(); });
  };
  if (W.Guard)
    return std::nullopt;
  const Access *Source = W.copiedRead();
  if (Source && IsPlain(*Source))
    return Mirror{Writer, *Source};
  for (auto [Index, Store] : enumerate(S.Statements)) {
    if (Store.Loops != W.Loops || Store.Guard || !IsPlain(Store.Write) ||
        !W.Domain.is_subset(Store.Domain))
      continue;
    const Node &Stored = Store.Nodes[Store.Value], &Given = W.Nodes[W.Value];
    bool StoresTemp = Index > Writer && Store.copiedRead() &&
                      Store.copiedRead()->ArrayId == W.Write.ArrayId;
    if (StoresTemp || (Stored.K == Node::Fixed && Given.K == Node::Fixed &&
                       Stored.Id == Given.Id))
      return Mirror{unsigned(Index), Store.Write};
  }
  return std::nullopt;
}

/// \p A, an access inside the loop \p Dim, as of the iteration before.
static Access oneIterationBack(const Scop &S, Access A, unsigned Dim,
                               unsigned Dims) {
  isl::space Space = setSpace(S.ctx(), Dims);
  SmallVector<isl::aff> Back;
  for (unsigned D = 0; D <= Dim; ++D)
    Back.push_back(dimensionOn(Space, D).add_constant(D == Dim ? -1 : 0));
  for (isl::pw_aff &Subscript : A.Subscripts)
    Subscript = Subscript.pullback(tupleOf(Space, Back));
  return A;
}

/// Whether \p Reader finds in \p Cell what \p M left there. \p Pairs relates
/// the instances of M.From to those of Reader.
static bool survives(const Scop &S, const Mirror &M, unsigned Reader,
                     const Access &Cell, const isl::map &Pairs) {
  const Statement &From = S.Statements[M.From];
  if (Cell.ArrayId != M.Cell.ArrayId || Cell.Ty != M.Cell.Ty ||
      !Pairs.is_subset(relationOf(From.Domain, M.Cell.Subscripts)
                           .apply_range(relationOf(S.Statements[Reader].Domain,
                                                   Cell.Subscripts)
                                            .reverse())))
    return false;
  for (auto [Index, Other] : enumerate(S.Statements))
    if (Other.Write.ArrayId == Cell.ArrayId &&
        !conflictsOf(S, M.From, M.Cell, Index, Other.Write)
             .apply_range(S.runsBefore(Index, Reader))
             .intersect(Pairs)
             .is_empty())
      return false;
  return true;
}

static bool reload(Scop &S, unsigned Temp) {
  unsigned Dim = S.Arrays[Temp].Depth;
  SmallVector<unsigned> Writers;
  for (auto [Index, Stmt] : enumerate(S.Statements))
    if (Stmt.Write.ArrayId == Temp)
      Writers.push_back(Index);
  if (Writers.size() != 2 || S.Statements[Writers[0]].depth() != Dim ||
      S.Statements[Writers[1]].depth() != Dim + 1)
    return false;
  unsigned Update = Writers[1];
  std::optional<Mirror> First = mirrorOf(S, Writers[0]);
  std::optional<Mirror> Later = mirrorOf(S, Update);
  if (!First || !Later || none_of(Later->Cell.Subscripts, [&](auto &F) {
        return involves(F, Dim);
      }))
    return false;

  isl::set Updates = S.Statements[Update].Domain.intersect_params(S.Context);
  SmallVector<std::pair<unsigned, Access>> Reloads;
  for (auto [Reader, R] : enumerate(S.Statements)) {
    if (none_of(R.Reads, [&](const Access &A) { return A.ArrayId == Temp; }))
      continue;
    if (S.commonDepth(Reader, Update) <= Dim)
      return false;
    isl::set Domain = R.Domain.intersect_params(S.Context);
    if (Reader > Update) {
      if (!resized(Domain, Dim + 1).is_subset(Updates))
        return false;
      continue;
    }
    isl::space Space = R.Domain.space();
    SmallVector<isl::pw_aff> Previous;
    for (unsigned D = 0; D <= Dim; ++D)
      Previous.push_back(dimensionOn(Space, D).add_constant(D == Dim ? -1 : 0));
    isl::map FromLoop =
        relationOf(Domain, Previous).reverse().intersect_domain(Updates);
    // Where the iteration before has no update, no earlier one may have.
    isl::set Fresh = Domain.subtract(FromLoop.range());
    if (!equated(S.runsBefore(Update, Reader), Dim)
             .intersect_domain(Updates)
             .intersect_range(Fresh)
             .is_empty())
      return false;
    Previous.pop_back();
    Access Cell = oneIterationBack(S, Later->Cell, Dim, R.depth());
    if (First->From > Reader || !survives(S, *Later, Reader, Cell, FromLoop) ||
        !survives(S, *First, Reader, Cell,
                  relationOf(Fresh, Previous).reverse()))
      return false;
    Cell.Alignment = std::min(Cell.Alignment, First->Cell.Alignment);
    Reloads.push_back({Reader, Cell});
  }

  for (const auto &[Reader, Cell] : Reloads)
    for (Access &A : S.Statements[Reader].Reads)
      if (A.ArrayId == Temp)
        A = Cell;
  S.Statements.erase(S.Statements.begin() + Writers[0]);
  ++S.Arrays[Temp].Depth;
  for (Statement &Stmt : S.Statements)
    for (Access &A : concat<Access>(Stmt.Reads, MutableArrayRef(Stmt.Write)))
      if (A.ArrayId == Temp)
        A = S.temporaryAccess(Temp, Stmt.depth());
  return true;
}

/// Replaces a temporary that only holds a cell by that cell, where the cell
/// still has the value.
static bool forward(Scop &S, unsigned Temp) {
  auto Writes = [&](const Statement &X) { return X.Write.ArrayId == Temp; };
  if (count_if(S.Statements, Writes) != 1)
    return false;
  unsigned Writer = find_if(S.Statements, Writes) - S.Statements.begin();
  const Statement &W = S.Statements[Writer];
  std::optional<Mirror> M = mirrorOf(S, Writer);
  if (!M || M->From != Writer || W.depth() != S.Arrays[Temp].Depth)
    return false;
  bool Changed = false;
  for (auto [Reader, R] : enumerate(S.Statements))
    for (Access &A : R.Reads) {
      if (A.ArrayId != Temp)
        continue;
      Access Cell = M->Cell;
      for (isl::pw_aff &Subscript : Cell.Subscripts)
        Subscript = resized(Subscript, R.depth());
      isl::map Pairs = R.relation(A).reverse().intersect_params(S.Context);
      if (survives(S, *M, Reader, Cell, Pairs)) {
        A = Cell;
        Changed = true;
      }
    }
  return Changed;
}

bool reloadCarriedValues(Scop &S) {
  bool Changed = false;
  // A value may be carried through several temporaries in turn.
  for (bool Again = true; std::exchange(Again, false); Changed |= Again)
    for (unsigned Temp = 0; Temp < S.Arrays.size(); ++Temp)
      if (S.Arrays[Temp].K == Array::Temporary && !S.Arrays[Temp].LiveOut)
        Again |= reload(S, Temp) || forward(S, Temp);
  return Changed;
}

} // namespace polyloom
