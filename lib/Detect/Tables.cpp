#include "Tables.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace polyloom {

/// Each may take several parameters.
constexpr size_t MaxTables = 8, MaxPositions = 4;
/// An entry that serves only one iteration is worth so many operations.
constexpr size_t OperationsPerEntry = 12;
/// The operations that are looked at for one address.
constexpr size_t MaxIndexOperations = 48;

namespace {
/// What an address is computed from by sums and products.
struct IndexInputs {
  SmallVector<LoadInst *, 2> Integers;
  SmallVector<Instruction *, 2> Others;
  SmallPtrSet<const Loop *, 4> Loops;
};
} // namespace

static IndexInputs inputsOfIndex(const Region &R, Value *Address) {
  IndexInputs Found;
  SmallSetVector<Value *, 16> Seen;
  Seen.insert(Address);
  for (size_t Next = 0; Next < std::min(Seen.size(), MaxIndexOperations);
       ++Next) {
    if (!R.defines(Seen[Next]))
      continue;
    auto *I = cast<Instruction>(Seen[Next]);
    const Loop *L = R.loopOf(I->getParent());
    bool Fits =
        L && (I->getType()->isIntegerTy(32) || I->getType()->isIntegerTy(64));
    if (auto *Phi = dyn_cast<PHINode>(I);
        Phi && L && L->getHeader() == I->getParent()) {
      Found.Loops.insert(L);
      Seen.insert(Phi->getIncomingValueForBlock(L->getLoopPreheader()));
    }
    if (isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst,
            OverflowingBinaryOperator, PossiblyDisjointInst>(I))
      insertAll(Seen, I->operand_values());
    else if (Fits && isa<LoadInst>(I))
      Found.Integers.push_back(cast<LoadInst>(I));
    else if (Fits)
      Found.Others.push_back(I);
  }
  return Found;
}

void findTables(const Region &R, Hints &H, bool AtAnyCost) {
  SmallPtrSet<const Value *, 8> Written;
  for (Instruction *I : R.instructions())
    if (auto *Store = dyn_cast<StoreInst>(I))
      Written.insert(getUnderlyingObject(Store->getPointerOperand()));
  auto AlwaysRuns = [&](const Instruction *I) {
    return R.DT.dominates(I->getParent(),
                          R.loopOf(I->getParent())->getLoopLatch());
  };
  // The loads whose entries serve one iteration, and the operations in those.
  DenseMap<const Loop *, SmallPtrSet<LoadInst *, 8>> Passing;
  DenseMap<const Loop *, size_t> Operations;
  for (Instruction *I : R.instructions()) {
    const Loop *L = R.loopOf(I->getParent());
    unsigned Depth = R.depthOf(L);
    Operations[L] += isa<FPMathOperator>(I);
    if (!isa<LoadInst, StoreInst>(I) || !L)
      continue;
    IndexInputs Inputs = inputsOfIndex(R, getLoadStorePointerOperand(I));
    for (LoadInst *Load : Inputs.Integers) {
      Value *Slot = Load->getPointerOperand();
      size_t Moves = inputsOfIndex(R, Slot).Loops.size();
      if (!Moves || Written.contains(getUnderlyingObject(Slot)) ||
          !AlwaysRuns(Load))
        continue;
      if (Moves < Depth)
        H.Tables.insert(Load);
      else if (L->isInnermost())
        Passing[L].insert(Load);
    }
    for (Instruction *Start : Inputs.Others)
      if (const Loop *Outer = R.loopOf(Start->getParent());
          Outer != L && Outer->contains(L) && AlwaysRuns(Start))
        H.Positions.insert(Start);
  }
  auto SlotsOf = [](const auto &Loads) {
    SmallPtrSet<const Value *, 8> Slots;
    for (const Value *Load : Loads)
      Slots.insert(getLoadStorePointerOperand(Load));
    return Slots.size();
  };
  for (const auto &[L, Loads] : Passing)
    if (AtAnyCost || Operations[L] >= OperationsPerEntry * SlotsOf(Loads))
      insertAll(H.Tables, Loads);
  if (SlotsOf(H.Tables) > MaxTables)
    H.Tables.clear();
}

std::optional<Symbol> Symbols::position(Value *V, const Loop *Scope) {
  if (!H.Positions.contains(V) || Supposed.first ||
      Scope != R.loopOf(cast<Instruction>(V)->getParent()) ||
      (!Positions.count(V) && Positions.size() == MaxPositions))
    return std::nullopt;
  Positions.insert(V);
  return Symbol{make(Atom{Atom::Entry, 0, 0, 0, V}), true};
}

std::optional<Symbol> Symbols::entry(LoadInst &Load, const Loop *Scope) {
  if (!H.Tables.contains(&Load) || H.Varying.contains(&Load) ||
      Scope != R.loopOf(Load.getParent()))
    return std::nullopt;
  Polynomial Slot = evaluate(Load.getPointerOperand(), Scope).P;
  if (isInvariant(Slot) ||
      mentions(Slot, [](const Atom &A) { return A.K != Atom::Iterator; }))
    return std::nullopt;
  return Symbol{make(Atom{Atom::Entry, Slot, 0, 0, &Load}), true};
}

Table &AffineForms::tableOf(unsigned Entry) {
  const Atom &New = Syms.atom(Entry);
  for (auto [Old, Known] : zip(Entries, S.Tables))
    if (const Atom &A = Syms.atom(Old);
        A.A == New.A && A.V->getType() == New.V->getType() &&
        (isa<LoadInst>(A.V) || A.V == New.V) &&
        cast<Instruction>(A.V)->getParent() ==
            cast<Instruction>(New.V)->getParent())
      return Known;
  Entries.push_back(Entry);
  Table &Added = S.Tables.emplace_back();
  Added.Ty = New.V->getType();
  Added.IsComputed = !isa<LoadInst>(New.V);
  if (Added.IsComputed)
    return Added;
  Polynomial Pointer =
      New.A.termsWith([&](unsigned Id) { return Syms.isPointer(Id); });
  if (!Pointer.asAtom())
    throw Retry{New.V};
  Added.Base = Pointer.asAtom().value();
  return Added;
}

Polynomial AffineForms::endOfTable(unsigned Entry, bool Upper) {
  Table &Of = tableOf(Entry);
  std::optional<unsigned> &End = Upper ? Of.Most : Of.Least;
  if (!End)
    End = Syms.Invariants.surveyed(
        Upper ? "max" : "min",
        Of.IsComputed ? "position" + std::to_string(&Of - S.Tables.data())
                      : S.Invariants[Of.Base].Name);
  return Polynomial::atom(*End);
}

/// \p P is linear in \p Entry, and so is least at one end of its range.
bool AffineForms::assumeAtEnds(const Polynomial &P, unsigned Entry,
                               const isl::set &Where, Assumption::Kind K) {
  Polynomial Slope = P.factorOf({Entry});
  if (!Symbols::isInvariant(Slope))
    return false;
  std::optional<int64_t> Known = Slope.asConstant();
  return all_of(std::array{false, true}, [&](bool Upper) {
    return (Known && (*Known < 0) != Upper) ||
           assumeNonNegative(P.substituted(Entry, endOfTable(Entry, Upper)),
                             Where, K);
  });
}

/// Takes the entries of tables out of the subscripts of \p U.
void Accesses::takeEntries(Use &U, MutableArrayRef<Polynomial> Subscripts,
                           const Array &A) {
  for (auto [Dim, Subscript] : enumerate(Subscripts))
    for (const auto &[M, C] :
         Subscript.termsWith([&](unsigned Id) { return Syms.isEntry(Id); })) {
      if (M.size() > 1 || isa<MemIntrinsic>(U.I) || Dim < A.firstStrided())
        throw Refusal{Refusal::UnboundedAccess, U.I->getDebugLoc(), mention(A)};
      Forms.tableOf(M[0]);
      U.Entries.push_back({M[0], unsigned(Dim), C});
      U.Model.Unknown |= 1U << (Subscripts.size() - 1 - Dim);
      Subscript -= Polynomial::term(M, C);
    }
}

/// Gives the unknown subscripts of \p U the ranges of their tables.
void Accesses::boundEntries(const Use &U) {
  Array &A = S.Arrays[U.Model.ArrayId];
  for (auto [Dim, Subscript] : enumerate(U.Model.Subscripts)) {
    if (!U.Model.isUnknown(Dim))
      continue;
    Polynomial Low, High = Dim + 1 == A.Strides.size() ? U.Model.Cells - 1 : 0;
    for (const Use::Entry &E : U.Entries)
      if (E.Dim == Dim) {
        Low += Forms.endOfTable(E.Id, E.Factor < 0) * E.Factor;
        High += Forms.endOfTable(E.Id, E.Factor > 0) * E.Factor;
      }
    if (!Forms.isTame(Low) || !Forms.isTame(High))
      throw Refusal{Refusal::UnboundedAccess, U.I->getDebugLoc(), mention(A)};
    auto ValuesAt = [&, &Subscript = Subscript](const Polynomial &End) {
      return relationOf(U.Domain,
                        {Subscript.add(Forms.function(End, U.Domain))})
          .range()
          .intersect_params(S.Context)
          .coalesce();
    };
    A.Listed.push_back(
        {unsigned(Dim),
         {lowestOf(ValuesAt(Low), 0).coalesce().gist_params(S.Context),
          highestOf(ValuesAt(High), 0).coalesce().gist_params(S.Context)}});
  }
}

/// The part of \p Slot that moves, in the largest unit that it has.
static Polynomial positionIn(const Polynomial &Slot) {
  Polynomial Moving = Slot.termsWith(Symbols::isVariant);
  return Moving.divided(Moving.content());
}

/// A table that gives the column for a column of the result is mostly there for
/// the borders. Between them it counts up, and the subscript is plain.
void Accesses::straighten(Use &U) {
  isl::pw_aff &Last = U.Model.Subscripts.back();
  unsigned Depth = U.Domain.tuple_dim();
  auto InLast = [&](const Use::Entry &E) {
    return E.Dim + 1 == U.Model.Subscripts.size();
  };
  if (count_if(U.Entries, InLast) != 1 || iteratorsOf({0, {Last}}, Depth))
    return;
  Use::Entry &E = *find_if(U.Entries, InLast);
  if (Forms.tableOf(E.Id).IsComputed)
    return;
  Polynomial Position = positionIn(Syms.atom(E.Id).A);
  if (E.Factor != U.Model.Cells || !Forms.isTame(Position))
    return;
  isl::pw_aff Step = Forms.function(Position, U.Domain);
  if (none_of(Uses, [&](const Use &Store) {
        return Store.Writes && !Store.Model.Subscripts.empty() &&
               iteratorsOf({0, {Store.Model.Subscripts.back()}},
                           Store.Domain.tuple_dim()) &
                   iteratorsOf({0, {Step}}, Depth);
      }))
    return;

  Table &Of = Forms.tableOf(E.Id);
  InvariantTable &Invariants = Syms.Invariants;
  if (!Of.Straight) {
    std::string Name = S.Invariants[Of.Base].Name;
    // Tables that are read side by side share one run, for fewer cases.
    const Loop *L = R.loopOf(cast<Instruction>(Syms.atom(E.Id).V)->getParent());
    auto [Shared, New] = Runs.try_emplace({L, Position});
    if (New)
      Shared->second = {Invariants.surveyed("first", Name),
                        Invariants.surveyed("last", Name)};
    Of.Straight = {Shared->second.first, Shared->second.second,
                   Invariants.surveyed("shift", Name)};
  }
  auto AtLeast = [&](const Polynomial &X, const Polynomial &Y) {
    return Syms.make(Condition{Condition::NonNegative, X - Y});
  };
  E.Straight = {Position, Of.Straight->Shift,
                Syms.make(Condition{
                    Condition::And, 0,
                    AtLeast(Position, Polynomial::atom(Of.Straight->First)),
                    AtLeast(Polynomial::atom(Of.Straight->Last), Position)})};
  Last = Last.add(Step.scale(toVal(Step.ctx(), E.Factor)));
}

void Accesses::finishEntries() {
  for (Use &U : Uses) {
    if (U.Entries.empty())
      continue;
    Array &A = S.Arrays[U.Model.ArrayId];
    A.Unbounded =
        A.K == Array::Memory &&
        all_of(enumerate(S.Arrays), [&](const auto &Other) {
          return !Other.value().Written || is_contained(A.Apart, Other.index());
        });
    if (!A.Unbounded)
      boundEntries(U);
    straighten(U);
  }
}

/// Whether \p Slots has all points between its least and greatest coordinates.
static bool fillsBox(const isl::set &Slots, ArrayRef<Range> Box,
                     const AffineForms &Forms) {
  isl::set All = Slots.space().universe_set();
  for (auto [Dim, Side] : enumerate(Box)) {
    isl::pw_aff At = dimensionOn(Slots.space(), Dim);
    All = All.intersect(At.ge_set(Side.Low.insert_domain(Slots.space())))
              .intersect(At.le_set(Side.High.insert_domain(Slots.space())));
  }
  return Forms.isEmpty(All.subtract(Slots));
}

/// Fills in where the entries of \p Of lie, whose address is \p Slot. Between
/// two of one row there is only more of the table.
static bool spanSlots(const Scop &S, Table &Of, const Polynomial &Slot,
                      const isl::set &Where, AffineForms &Forms) {
  Of.Offset = Slot - Polynomial::atom(Of.Base);
  Polynomial Moving = Of.Offset.termsWith(Symbols::isVariant);
  Of.Offset -= Moving;
  std::optional<std::map<Monomial, Polynomial>> Parts = Forms.factors(Moving);
  if (!Parts)
    return false;
  SmallVector<isl::pw_aff, 2> Subscripts;
  for (const auto &[M, Part] : reverse(*Parts))
    if (!Part.isZero()) {
      Of.Strides.push_back(Polynomial::term(M, Part.content()));
      Subscripts.push_back(Forms.function(positionIn(Part), Where));
    }
  isl::set Slots =
      relationOf(Where, Subscripts).range().intersect_params(S.Context);
  for (unsigned Dim = 0; Dim < Subscripts.size(); ++Dim)
    Of.Extent.push_back(
        {lowestOf(Slots, Dim).coalesce().gist_params(S.Context),
         highestOf(Slots, Dim).coalesce().gist_params(S.Context)});
  return Subscripts.size() == 1 || fillsBox(Slots, Of.Extent, Forms);
}

void spanTables(Scop &S, Symbols &Syms, AffineForms &Forms, const Domains &Doms,
                const Accesses &Memory) {
  for (auto [Entry, Of] : zip(Forms.entries(), S.Tables)) {
    if (Of.IsComputed)
      continue;
    auto *Load = cast<Instruction>(Syms.atom(Entry).V);
    const Execution *When = Doms.of(Load->getParent());
    if (!When || S.Arrays[Memory.of(Load, false).Model.ArrayId].Written)
      throw Retry{Load};
    if (!Of.Least && !Of.Most && !Of.Straight)
      continue;
    if (When->Gate ||
        !spanSlots(S, Of, Syms.atom(Entry).A, When->Domain, Forms))
      throw Retry{Load};
    Syms.Invariants.use(Of.Offset + Polynomial::atom(Of.Base));
    for (const Polynomial &Stride : Of.Strides)
      Syms.Invariants.use(Stride);
    if (!Of.Straight)
      continue;
    isl::set Anywhere = setSpace(S.ctx(), 0).universe_set();
    isl::pw_aff Run = Forms.function(Polynomial::atom(Of.Straight->Last) -
                                         Polynomial::atom(Of.Straight->First),
                                     Anywhere);
    const Range &All = Of.Extent[0];
    S.Assumptions.push_back(
        {Assumption::Form,
         "the entries of " + S.Invariants[Of.Base].Name + " do not count up",
         whereNegative(Run.scale(2).sub(All.High.sub(All.Low).insert_domain(
                           Anywhere.space())))
             .params()});
  }
  // All else that the guard loads or checks comes first.
  unsigned Stage = Syms.Invariants.hoisted().size() + 1;
  for (Invariant &I : S.Invariants)
    if (I.K == Invariant::Survey)
      I.Stage = Stage;
}

} // namespace polyloom
