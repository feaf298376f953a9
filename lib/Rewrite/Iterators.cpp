// The search can permute, skew and tile the loops that it is given, but does
// best where each is a subscript or a reduction. Here loops are changed into
// such, if all dependences allow it.

#include "Steps.h"
#include "polyloom/Model/Dependences.h"
#include "polyloom/Model/Sizes.h"

#include "llvm/ADT/Sequence.h"

#include <set>

using namespace llvm;

namespace polyloom {

using Functions = SmallVector<isl::aff, 8>;

namespace {
/// A change of the iterators of the statements in one loop, made on a copy.
class Trial {
public:
  /// The loop is number \p Dim of the statement \p First, which begins it.
  Trial(const Scop &S, unsigned First, unsigned Dim);

  /// Drops the loop if the iterators inside tell which of its iterations runs.
  bool dropTileLoop();
  /// Takes new iterators, down to that of the loop \p Inner at most. \p Edit
  /// turns them into the old ones, and must be reversible.
  bool change(unsigned Inner, function_ref<void(Functions &)> Edit);
  void assumeNot(const isl::set &Violated, const char *Reason) {
    if (!Violated.intersect(New.Context).is_empty())
      New.Assumptions.push_back(
          {Assumption::Form, Reason, Violated.coalesce()});
  }
  /// Makes the change in \p S unless it reverses a dependence.
  bool commit(Scop &S);

private:
  MutableArrayRef<Statement> body() {
    return MutableArrayRef(New.Statements).slice(First, End - First);
  }
  /// The temporaries of which each iteration of the loop has its own.
  std::set<unsigned> temporaries();
  isl::set wholeTiles(const isl::set &Domain, const isl::set &Untiled);

  Scop New;
  unsigned First, End, Dim;
  /// For each statement in the loop, from its old iterators to its new ones.
  std::vector<isl::map> Moves;
};
} // namespace

Trial::Trial(const Scop &S, unsigned First, unsigned Dim)
    : New(S), First(First), End(First), Dim(Dim) {
  while (End < S.Statements.size() && S.commonDepth(First, End) > Dim)
    ++End;
}

std::set<unsigned> Trial::temporaries() {
  std::set<unsigned> Ids;
  for (Statement &Stmt : body())
    for (Access &A : Stmt.accesses())
      if (New.Arrays[A.ArrayId].Depth > Dim)
        Ids.insert(A.ArrayId);
  return Ids;
}

static Functions dimensionsOf(const isl::space &Space, unsigned Dims) {
  return Functions(map_range(
      seq(Dims), [&](unsigned Dim) { return dimensionOn(Space, Dim); }));
}

/// The relation from the points of \p Set to the same without \p Dim.
static isl::map without(const isl::set &Set, unsigned Dim) {
  SmallVector<isl::pw_aff, 8> Kept;
  append_range(Kept, dimensionsOf(Set.space(), Set.tuple_dim()));
  Kept.erase(Kept.begin() + Dim);
  return relationOf(Set, Kept);
}

/// The constraint v >= Size * t + c by which the loop t of \p Dim places its
/// tiles on a loop v inside it.
static std::optional<isl::aff> tileStart(const isl::set &Domain, unsigned Dim) {
  constexpr int64_t LeastSize = 4;
  if (Domain.n_basic_set() != 1 || Domain.involves_locals())
    return std::nullopt;
  for (const Constraint &C : constraintsOf(disjunctsOf(Domain)[0])) {
    unsigned Others =
        iteratorsOf({0, {C.Value}}, Domain.tuple_dim()) & ~(1U << Dim);
    if (Others > 1U << Dim && isPowerOf2_32(Others) &&
        coefficientOf(C.Value, isl_dim_in, Log2_32(Others)) == 1 &&
        coefficientOf(C.Value, isl_dim_in, Dim) <= -LeastSize)
      return C.Value;
  }
  return std::nullopt;
}

/// Where the last tile is not cut short, \p Untiled ends at the next multiple
/// of its size. This assumes that the loop's own bound is one.
isl::set Trial::wholeTiles(const isl::set &Domain, const isl::set &Untiled) {
  isl::set Starts = Domain.intersect(whereZero(tileStart(Domain, Dim).value()));
  isl::set Plain = withoutDivisions(without(Starts, Dim).range());
  isl::set Differ = Untiled.subtract(Plain).unite(Plain.subtract(Untiled));
  assumeNot(Differ.params(), "a length is not a whole number of tiles");
  return Plain;
}

bool Trial::dropTileLoop() {
  for (unsigned Id : temporaries()) {
    Array &Temp = New.Arrays[Id];
    isl::set Copies = isl::set::empty(setSpace(New.ctx(), Temp.Depth));
    for (const Statement &Stmt : body())
      if (touches(Stmt, Id))
        Copies = Copies.unite(resized(Stmt.Domain, Temp.Depth));
    if (!without(Copies, Dim).is_injective())
      return false;
    --Temp.Depth;
    for (Statement &Stmt : body())
      for (Access &A : Stmt.accesses())
        if (A.ArrayId == Id)
          A.Subscripts.erase(A.Subscripts.begin() + Dim);
  }
  for (Statement &Stmt : body()) {
    unsigned Used = iteratorsOf(Stmt.Write, Stmt.depth());
    for (unsigned Bits : Stmt.iteratorsOfNodes())
      Used |= Bits;
    isl::set Domain = Stmt.Domain;
    isl::map Move = Moves.emplace_back(without(Domain, Dim));
    if (Used >> Dim & 1 || !tileStart(Domain, Dim) || !Move.is_injective())
      return false;
    isl::space Space = setSpace(New.ctx(), Stmt.depth() - 1);
    Functions Old = dimensionsOf(Space, Stmt.depth() - 1);
    Old.insert(Old.begin() + Dim, constantOn(Space, 0));
    Stmt.substitute(tupleOf(Space, Old));
    Stmt.Loops.erase(Stmt.Loops.begin() + Dim);
    isl::set Untiled = Move.range().coalesce();
    Stmt.Domain = withoutDivisions(Untiled).coalesce();
    if (!Stmt.Domain.intersect_params(New.Context).is_subset(Untiled))
      Stmt.Domain = wholeTiles(Domain, Untiled);
  }
  return true;
}

bool Trial::change(unsigned Inner, function_ref<void(Functions &)> Edit) {
  std::set<unsigned> Temps = temporaries();
  if (New.commonDepth(First, End - 1) <= Inner ||
      any_of(Temps, [&](unsigned Id) { return New.Arrays[Id].Depth <= Inner; }))
    return false;
  for (Statement &Stmt : body()) {
    isl::space Space = setSpace(New.ctx(), Stmt.depth());
    Functions Old = dimensionsOf(Space, Stmt.depth());
    Edit(Old);
    for (auto [Index, Loop] : enumerate(Stmt.Loops))
      if (!isl::pw_aff(Old[Index])
               .plain_is_equal(isl::pw_aff(dimensionOn(Space, Index))))
        New.Loops[Loop].Name = "i" + std::to_string(Loop);
    isl::multi_aff Back = tupleOf(Space, Old);
    Moves.push_back(Back.as_map().reverse());
    Stmt.substitute(Back);
    for (Access &A : Stmt.accesses())
      if (Temps.count(A.ArrayId))
        copy(New.temporaryAccess(A.ArrayId, Stmt.depth()).Subscripts,
             A.Subscripts.begin());
  }
  return true;
}

bool Trial::commit(Scop &S) {
  for (const Dependence &D : computeDependences(S))
    if (!D.Commutes && std::min(D.Source, D.Sink) >= First &&
        std::max(D.Source, D.Sink) < End &&
        !D.Pairs.apply_domain(Moves[D.Source - First])
             .apply_range(Moves[D.Sink - First])
             .is_subset(New.runsBefore(D.Source, D.Sink)))
      return false;
  S = std::move(New);
  return true;
}

/// The first statement in the loop \p Dim of \p Index.
static unsigned firstInLoop(const Scop &S, unsigned Index, unsigned Dim) {
  unsigned First = Index;
  while (First > 0 && S.commonDepth(First - 1, Index) > Dim)
    --First;
  return First;
}

bool undoTiling(Scop &S) {
  bool Changed = false;
  for (unsigned Index = 0; Index < S.Statements.size(); ++Index)
    for (unsigned Dim = 0; Dim < S.Statements[Index].depth(); ++Dim)
      if (firstInLoop(S, Index, Dim) == Index &&
          tileStart(S.Statements[Index].Domain, Dim))
        if (Trial Untiled(S, Index, Dim);
            Untiled.dropTileLoop() && Untiled.commit(S)) {
          --Dim;
          Changed = true;
        }
  return Changed;
}

/// Tries to make the subscript \p Position of what \p Index writes, which is
/// v + Sign * u for an outer iterator u and an inner one v, the inner iterator.
/// The outer one stays u or becomes -Sign * v, and so orders the writes to a
/// cell as before. If the outer one is now a window, adds the two loops, as
/// bits, to \p Windows.
static bool simplifySubscript(Scop &S, unsigned Index, unsigned Position,
                              SmallVectorImpl<unsigned> &Windows) {
  const Statement &Stmt = S.Statements[Index];
  const isl::pw_aff &Subscript = Stmt.Write.Subscripts[Position];
  unsigned Pair = iteratorsOf({0, {Subscript}}, Stmt.depth());
  if (popcount(Pair) != 2 || !Subscript.isa_aff() ||
      Subscript.involves_locals())
    return false;
  unsigned Outer = countr_zero(Pair), Inner = Log2_32(Pair);
  int64_t Sign = coefficientOf(Subscript.as_aff(), isl_dim_in, Outer) *
                 coefficientOf(Subscript.as_aff(), isl_dim_in, Inner);
  Access Rest = Stmt.Write;
  Rest.Subscripts.erase(Rest.Subscripts.begin() + Position);
  unsigned Elsewhere = iteratorsOf(Rest, Stmt.depth());
  bool Scatters = !(Elsewhere & Pair);
  // Only a recurrence on intervals has loops inside those over the table.
  unsigned First = firstInLoop(S, Index, Outer);
  bool ByDiagonals =
      (Elsewhere & Pair) == 1U << Inner &&
      any_of(seq<unsigned>(First, S.Statements.size()), [&](unsigned Other) {
        return S.commonDepth(Index, Other) > Inner &&
               S.Statements[Other].depth() > Inner + 1;
      });
  if (std::abs(Sign) != 1 || !(Scatters || ByDiagonals))
    return false;
  // Of two loops that scatter, the shorter one becomes the reduction. Unless
  // the outer has a fixed length, that is assumed of the inner.
  constexpr int64_t Ample = 256;
  Trial Summed(S, First, Outer);
  bool KeepsOuter = false;
  if (Scatters) {
    isl::pw_aff Length = tripCount(S, Index, Outer);
    isl::pw_aff Window = tripCount(S, Index, Inner);
    KeepsOuter =
        parametersOf(Length).empty() && !Window.gt_set(Length).is_empty();
    // Otherwise nearly all tiles reach a border.
    isl::set Cramped = Window.scale(3).gt_set(Length).intersect(
        whereNegative(Length.add_constant(-Ample)));
    if (!KeepsOuter)
      Summed.assumeNot(Cramped.params(),
                       "a window covers a third of what it slides over");
  }
  auto Edit = [&](Functions &Old) {
    // Along a row or column of a table, the diagonals must rise.
    isl::aff U = Old[Outer], Sum = Old[Inner].scale(ByDiagonals ? Sign : 1);
    Old[Inner] = KeepsOuter ? Sum.sub(U.scale(Sign)) : U.scale(-Sign);
    Old[Outer] = KeepsOuter ? U : Sum.scale(Sign).add(U);
  };
  bool Done = Summed.change(Inner, Edit) && Summed.commit(S);
  if (Done && Scatters && !KeepsOuter)
    Windows.push_back(Pair);
  return Done;
}

bool iterateOverCells(Scop &S) {
  bool Changed = false;
  for (unsigned Index = 0; Index < S.Statements.size(); ++Index) {
    const Access &Write = S.Statements[Index].Write;
    if (S.Arrays[Write.ArrayId].K == Array::Temporary)
      continue;
    SmallVector<unsigned> Pairs;
    for (unsigned Position : seq<unsigned>(Write.Subscripts.size()))
      Changed |= simplifySubscript(S, Index, Position, Pairs);
    unsigned All = 0;
    for (unsigned Pair : Pairs)
      All |= Pair;
    if (!All)
      continue;
    // Windows go back inside, where their lengths are taken to be small.
    auto Exchange = [&](Functions &Old) {
      for (unsigned Pair : Pairs)
        std::swap(Old[countr_zero(Pair)], Old[Log2_32(Pair)]);
    };
    unsigned Outer = countr_zero(All);
    if (Trial Gather(S, firstInLoop(S, Index, Outer), Outer);
        Gather.change(Log2_32(All), Exchange))
      Gather.commit(S);
  }
  return Changed;
}

} // namespace polyloom
