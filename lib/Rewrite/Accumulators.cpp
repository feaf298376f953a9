// A temporary T moves into the cell that it is stored to if nobody can tell:
// every value put into T is followed by a store to the cell, and while T is in
// use nothing else looks at the cell or changes it.

#include "Steps.h"

using namespace llvm;

namespace polyloom {

namespace {

class Mapping {
public:
  Mapping(Scop &S, unsigned Temp, Access Cell)
      : S(S), Temp(Temp), Depth(S.Arrays[Temp].Depth), Cell(std::move(Cell)) {}
  bool isUnobservable() const;
  void apply();

private:
  Access cellIn(const Statement &Stmt) const;
  bool readsTemp(const Statement &Stmt) const {
    return any_of(Stmt.Reads, [&](auto &A) { return A.ArrayId == Temp; });
  }
  bool storesToCell(const Statement &Stmt) const {
    return Stmt.depth() >= Depth && Stmt.sameCells(Stmt.Write, cellIn(Stmt));
  }
  bool isSpill(const Statement &Stmt) const {
    const Access *From = Stmt.copiedRead();
    return From && From->ArrayId == Temp && storesToCell(Stmt);
  }
  bool isFill(const Statement &Stmt) const {
    const Access *From = Stmt.copiedRead();
    return From && Stmt.Write.ArrayId == Temp &&
           Stmt.sameCells(*From, cellIn(Stmt));
  }
  bool mayPrecede(unsigned A, unsigned B, const isl::set &Copies) const;
  std::optional<unsigned> storeAfter(unsigned Writer) const;

  Scop &S;
  unsigned Temp, Depth;
  /// On the first Depth iterators.
  Access Cell;
};

} // namespace

Access Mapping::cellIn(const Statement &Stmt) const {
  Access A = Cell;
  for (isl::pw_aff &Subscript : A.Subscripts)
    Subscript = resized(Subscript, Stmt.depth());
  return A;
}

/// Whether \p A may run before \p B while they use one of these \p Copies.
bool Mapping::mayPrecede(unsigned A, unsigned B, const isl::set &Copies) const {
  return (A < B || S.commonDepth(A, B) > Depth) &&
         !resized(S.Statements[A].Domain, Depth)
              .intersect(resized(S.Statements[B].Domain, Depth))
              .intersect(Copies)
              .intersect_params(S.Context)
              .is_empty();
}

/// The statement by which, after each instance of \p Writer, the cell is sure
/// to have been stored to.
std::optional<unsigned> Mapping::storeAfter(unsigned Writer) const {
  const Statement &W = S.Statements[Writer];
  isl::set Left = W.Domain.intersect_params(S.Context);
  for (unsigned Index = Writer + 1; Index < S.Statements.size(); ++Index) {
    const Statement &Store = S.Statements[Index];
    unsigned Common = S.commonDepth(Writer, Index);
    if (Common < Depth || Store.Guard || !storesToCell(Store))
      continue;
    Left = Left.subtract(resized(resized(Store.Domain, Common), W.depth()));
    if (Left.is_empty())
      return Index;
  }
  return std::nullopt;
}

bool Mapping::isUnobservable() const {
  SmallVector<unsigned> Writers, Readers;
  SmallVector<std::pair<unsigned, unsigned>> Dirty;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    if (readsTemp(Stmt))
      Readers.push_back(Index);
    if (Stmt.Write.ArrayId != Temp)
      continue;
    Writers.push_back(Index);
    if (isFill(Stmt))
      continue;
    std::optional<unsigned> Store = storeAfter(Index);
    if (!Store)
      return false;
    Dirty.push_back({Index, *Store});
  }

  for (auto [Position, Stmt] : enumerate(S.Statements)) {
    unsigned Index = Position;
    if (S.commonDepth(Index, Writers[0]) < Depth)
      continue;
    auto CopiesHit = [&, &Stmt = Stmt](const Access &A) {
      return resized(
          Stmt.relation(A).intersect(Stmt.relation(cellIn(Stmt))).domain(),
          Depth);
    };
    for (const Access &A : Stmt.Reads) {
      if (A.ArrayId != Cell.ArrayId)
        continue;
      isl::set Copies = CopiesHit(A);
      for (auto [Writer, Store] : Dirty)
        if (mayPrecede(Writer, Index, Copies) &&
            (Index <= Store || S.commonDepth(Index, Store) > Depth ||
             S.commonDepth(Index, Writer) > Depth))
          return false;
    }
    if (Stmt.Write.ArrayId != Cell.ArrayId || isSpill(Stmt))
      continue;
    isl::set Copies = CopiesHit(Stmt.Write);
    if (any_of(Writers,
               [&](unsigned W) { return mayPrecede(W, Index, Copies); }) &&
        any_of(Readers,
               [&](unsigned R) { return mayPrecede(Index, R, Copies); }))
      return false;
  }
  return true;
}

void Mapping::apply() {
  erase_if(S.Statements, [&](const Statement &Stmt) {
    return !Stmt.hasEffect() && (isSpill(Stmt) || isFill(Stmt));
  });
  for (Statement &Stmt : S.Statements)
    for (Access &A : concat<Access>(Stmt.Reads, MutableArrayRef(Stmt.Write)))
      if (A.ArrayId == Temp)
        A = cellIn(Stmt);
}

bool mapAccumulators(Scop &S) {
  bool Changed = false;
  for (unsigned Temp = 0; Temp < S.Arrays.size(); ++Temp) {
    const Array &T = S.Arrays[Temp];
    if (T.K != Array::Temporary || T.LiveOut)
      continue;
    bool Accumulates = any_of(S.Statements, [&](const Statement &Stmt) {
      return Stmt.Write.ArrayId == Temp && Stmt.depth() > T.Depth;
    });
    for (const Statement &Store : S.Statements) {
      Access Cell = Store.Write;
      const Array &Target = S.Arrays[Cell.ArrayId];
      if (Target.K == Array::Temporary || Target.Indirect || Cell.Ty != T.Ty ||
          Store.Guard || !touches(Store, Temp) ||
          !(Accumulates || Store.copiedRead()))
        continue;
      bool Fixed = true;
      for (isl::pw_aff &Subscript : Cell.Subscripts) {
        Fixed &= Subscript.isa_aff();
        for (unsigned Dim = T.Depth; Dim < Store.depth(); ++Dim)
          Fixed &= !involves(Subscript, Dim);
        if (Fixed)
          Subscript = resized(Subscript, T.Depth);
      }
      if (Mapping M(S, Temp, Cell); Fixed && M.isUnobservable()) {
        M.apply();
        Changed = true;
        break;
      }
    }
  }
  return Changed;
}

} // namespace polyloom
