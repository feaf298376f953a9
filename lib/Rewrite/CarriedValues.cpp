// LLVM saves the load of a[i - 1] by carrying over what the last iteration
// loaded from, or stored to, a[i]. That chains the iterations together. Here
// the load is put back.

#include "Steps.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/LongBodies.h"

#include <map>

using namespace llvm;

namespace polyloom {

namespace {
/// After statement From, a cell holds the value that a temporary was given.
struct Mirror {
  unsigned From;
  Access Cell;
};
/// A Mirror, and the pairs of its instances and those that read the temporary.
using Handover = std::pair<Mirror, isl::map>;
} // namespace

static std::optional<Mirror> mirrorOf(const Scop &S, unsigned Writer) {
  const Statement &W = S.Statements[Writer];
  auto IsPlain = [&](const Access &A) {
    const Array &Of = S.Arrays[A.ArrayId];
    return (Of.K != Array::Temporary || Of.IsStage) && A.isAffine();
  };
  if (W.Guard)
    return std::nullopt;
  const Access *Copied = W.copiedRead();
  if (Copied && IsPlain(*Copied))
    return Mirror{Writer, *Copied};
  for (auto [Index, Store] : enumerate(S.Statements)) {
    const Node &Stored = Store.Nodes[Store.Value], &Given = W.Nodes[W.Value];
    bool StoresTemp = Index > Writer && Store.copiedRead() &&
                      Store.copiedRead()->ArrayId == W.Write.ArrayId;
    if ((StoresTemp || (Stored.K == Node::Fixed && Given.K == Node::Fixed &&
                        Stored.Id == Given.Id)) &&
        Store.Loops == W.Loops && !Store.Guard && IsPlain(Store.Write) &&
        W.Domain.is_subset(Store.Domain))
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

/// Whether \p Reader would find in \p Cell what the mirrors left, earlier in
/// the same iteration of the outer \p Depth loops.
static bool survives(const Scop &S, ArrayRef<Handover> Handovers,
                     unsigned Reader, const Access &Cell, unsigned Depth) {
  for (const auto &[M, Pairs] : Handovers)
    if (Cell.ArrayId != M.Cell.ArrayId || Cell.Ty != M.Cell.Ty ||
        !Pairs.is_subset(
            relationOf(S.Statements[M.From].Domain, M.Cell.Subscripts)
                .apply_range(
                    relationOf(S.Statements[Reader].Domain, Cell.Subscripts)
                        .reverse())))
      return false;
  for (const Source &Last : sourcesOf(S, {Effect::Read, Reader, &Cell}, Depth))
    for (const auto &[M, Pairs] : Handovers)
      if (!S.runsBefore(M.From, Last.Stmt, Depth)
               .apply_range(Last.Pairs)
               .is_disjoint(Pairs))
        return false;
  return true;
}

static bool reload(Scop &S, unsigned Temp, unsigned Start, unsigned Update) {
  unsigned Dim = S.Arrays[Temp].Depth;
  if (S.Statements[Start].depth() != Dim ||
      S.Statements[Update].depth() != Dim + 1)
    return false;
  std::optional<Mirror> First = mirrorOf(S, Start), Later = mirrorOf(S, Update);
  if (!First || !Later || !(iteratorsOf(Later->Cell, Dim + 1) >> Dim))
    return false;

  std::map<unsigned, Access> Reloads;
  for (const Effect &Read : readsOf(S, Temp)) {
    unsigned Reader = Read.Stmt;
    // What comes after the update must get its value in the same iteration.
    if (S.commonDepth(Reader, Update) <= Dim ||
        !exposedCells(S, Read, Dim + (Reader > Update)).is_empty())
      return false;
    if (Reader > Update || Reloads.count(Reader))
      continue;
    SmallVector<Handover, 2> Handovers;
    for (const Source &From : sourcesOf(S, Read, Dim))
      Handovers.push_back({From.Stmt == Update ? *Later : *First, From.Pairs});
    Access Cell =
        oneIterationBack(S, Later->Cell, Dim, S.Statements[Reader].depth());
    if (First->From > Reader || !survives(S, Handovers, Reader, Cell, Dim))
      return false;
    Cell.Alignment = std::min(Cell.Alignment, First->Cell.Alignment);
    Reloads.emplace(Reader, Cell);
  }

  for (const auto &[Reader, Cell] : Reloads)
    for (Access &A : S.Statements[Reader].Reads)
      if (A.ArrayId == Temp)
        A = Cell;
  S.Statements.erase(S.Statements.begin() + Start);
  ++S.Arrays[Temp].Depth;
  for (Statement &Stmt : S.Statements)
    for (Access &A : Stmt.accesses())
      if (A.ArrayId == Temp)
        A = S.temporaryAccess(Temp, Stmt.depth());
  return true;
}

/// Replaces a temporary that only holds a cell by that cell, where the cell
/// still has the value.
static bool forward(Scop &S, unsigned Temp, unsigned Writer) {
  unsigned Depth = S.Arrays[Temp].Depth;
  std::optional<Mirror> M = mirrorOf(S, Writer);
  // A long body has cut its expressions at such temporaries on purpose.
  if (!M || M->From != Writer || S.Statements[Writer].depth() != Depth ||
      isLong(S))
    return false;
  bool Changed = false;
  for (auto [Reader, R] : enumerate(S.Statements))
    for (Access &A : R.Reads) {
      if (A.ArrayId != Temp || endingDims(S, R))
        continue;
      // Each copy of the temporary is named for the one instance that fills it.
      isl::map Pairs = R.relation(A).reverse().intersect_params(S.Context);
      if (Access Cell = M->Cell.resized(R.depth());
          survives(S, Handover(*M, Pairs), Reader, Cell, Depth)) {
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
    for (unsigned Temp = 0; Temp < S.Arrays.size(); ++Temp) {
      if (S.Arrays[Temp].Life != Lifetime::Local ||
          !S.Arrays[Temp].Extent.empty())
        continue;
      Effects Writes = writesTo(S, Temp);
      if (Writes.size() == 1)
        Again |= forward(S, Temp, Writes[0].Stmt);
      else if (Writes.size() == 2)
        Again |= reload(S, Temp, Writes[0].Stmt, Writes[1].Stmt);
    }
  return Changed;
}

} // namespace polyloom
