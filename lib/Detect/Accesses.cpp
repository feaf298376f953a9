#include "Accesses.h"

#include "Overlap.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/Regex.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

std::string mention(const Array &A) {
  return Regex("^(v|arg)[0-9]+$|[(]").match(A.Name) ? "this array"
                                                    : "'" + A.Name + "'";
}

Accesses::Accesses(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
                   Domains &Doms, BatchAAResults &AA)
    : S(S), R(R), Syms(Syms), Forms(Forms), Doms(Doms) {
  for (Instruction *I : R.instructions())
    if (Doms.of(I->getParent()))
      collect(*I);
  spendOnScan(S.ctx(), Uses.size() * Uses.size());
  std::vector<Key> Keys;
  for (Use &U : Uses)
    Keys.push_back(classify(U));
  if (!Forms.options().keepsLoops())
    assumeAdjacentElements(Keys);
  for (Use &U : Uses)
    U.Offset = Syms.Invariants.scaled(U.Offset);
  unify(Keys);
  for (auto [Index, U] : enumerate(Uses))
    if (isa<MemIntrinsic>(U.I) && U.Writes)
      spread(U, isa<MemCpyInst>(U.I) ? &Uses[Index + 1] : nullptr, Keys);

  for (auto [Index, K] : enumerate(Keys)) {
    if (is_contained(ArrayRef(Keys).take_front(Index), K))
      continue;
    SmallVector<Use *> Members;
    for (auto [U, Other] : zip(Uses, Keys))
      if (Other == K)
        Members.push_back(&U);
    model(K, Members);
  }
  separateArrays(S, R, Uses, AA);
  finishEntries();
}

const Accesses::Use &Accesses::of(const Instruction *I, bool Writes) const {
  return *find_if(Uses,
                  [&](const Use &U) { return U.I == I && U.Writes == Writes; });
}

int64_t Accesses::sizeOf(const Use &U) const {
  return int64_t(U.I->getDataLayout().getTypeStoreSize(U.Model.Ty));
}

void Accesses::collect(Instruction &I) {
  auto Add = [&](Value *Pointer, bool Writes, Type *Ty, Align Alignment) {
    Uses.push_back({&I, Pointer, Writes, Doms.of(I.getParent())->Domain,
                    Access{0, {}, Ty, Alignment}});
  };
  if (isa<LoadInst, StoreInst>(I))
    Add(getLoadStorePointerOperand(&I), isa<StoreInst>(I), getLoadStoreType(&I),
        getLoadStoreAlignment(&I));
  if (auto *Load = dyn_cast<LoadInst>(&I);
      Load && !Forms.options().keepsLoops())
    if (std::optional<Neighbours> Both = Syms.neighboursOf(*Load)) {
      Use Other = Uses.back();
      Uses.back().Test = Both->Test;
      Uses.back().Address = Both->Sides[0];
      Uses.emplace_back(Other).Address = Both->Sides[1];
    }
  Type *Byte = Type::getInt8Ty(I.getContext());
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I))
    Add(Bulk->getRawDest(), true, Byte, Bulk->getDestAlign().valueOrOne());
  if (auto *Copy = dyn_cast<MemCpyInst>(&I))
    Add(Copy->getRawSource(), false, Byte, Copy->getSourceAlign().valueOrOne());
}

/// Whether \p P is a sum of affine terms and entries of tables, times
/// invariants.
bool Accesses::isLinear(const Polynomial &P) const {
  return all_of(P, [&](const auto &Term) {
    return count_if(Term.first, Symbols::isVariant) <= 1 &&
           all_of(Term.first, [&](unsigned Id) {
             return Syms.isEntry(Id) || Forms.isTame(Polynomial::atom(Id));
           });
  });
}

/// The pointer that \p P is based on, if there is just one.
static std::optional<unsigned> baseOf(const Polynomial &P, Symbols &Syms) {
  return P.termsWith([&](unsigned Id) { return Syms.isPointer(Id); }).asAtom();
}

/// Whether the slots at \p Offset in \p Table can be read at each instance of
/// \p U, whatever the conditions on data around it say. The guard will.
bool Accesses::areSlotsReadable(const Use &U, unsigned Table,
                                const Polynomial &Offset) {
  auto IsUnconditional = [&](const Value *V) {
    if (!R.defines(V))
      return true;
    const Execution *When = Doms.of(cast<Instruction>(V)->getParent());
    return !When || !When->Gate;
  };
  SmallVector<const Value *> Rows;
  getUnderlyingObjects(U.Pointer, Rows);
  if (all_of(Rows, IsUnconditional))
    return true;

  // Or else the nest is sure to read slots on either side of them.
  auto SlotsOf = [&](const Polynomial &At, const isl::set &Where) {
    return relationOf(Where, {Forms.function(At, Where)}).range();
  };
  isl::set Certain = isl::set::empty(setSpace(S.ctx(), 1));
  for (const Use &Other : Uses) {
    if (!isa<LoadInst>(Other.I) || !IsUnconditional(Other.I))
      continue;
    Symbol Address =
        Syms.evaluate(Other.Pointer, R.loopOf(Other.I->getParent()));
    if (Polynomial At = Address.P - Polynomial::atom(Table);
        baseOf(Address.P, Syms) == Table && Forms.isTame(At))
      Certain = Certain.unite(SlotsOf(At, Other.Domain));
  }
  isl::map Rising = isl::manage(isl_map_lex_le(Certain.space().release()));
  return Forms.isEmpty(SlotsOf(Offset, U.Domain)
                           .subtract(Certain.apply(Rising).intersect(
                               Certain.apply(Rising.reverse()))));
}

Accesses::Key Accesses::classifyRow(Use &U, const Polynomial &Slot) {
  std::optional<unsigned> Table = baseOf(Slot, Syms);
  Polynomial Offset = Table ? Slot - Polynomial::atom(*Table) : Slot;
  if (!Table || Symbols::isVariant(*Table) || !Forms.isTame(Offset))
    throw Refusal{Refusal::UnknownBase, U.I->getDebugLoc()};
  if (!areSlotsReadable(U, *Table, Offset))
    throw Refusal{Refusal::ConditionalRow, U.I->getDebugLoc()};
  int64_t Step = Offset.termsWith(Symbols::isVariant).content();
  for (const auto &[M, C] : Offset)
    if (M.empty() || C % Step == 0)
      U.Choice += Polynomial::term(M, divideFloorSigned(C, Step));
  return {Array::Rows,
          {Syms.Invariants.displaced(*Table, Offset - U.Choice * Step)},
          Step};
}

/// Adds to \p Buffers the pointers that \p Base selects among, and returns the
/// rank of the chosen one.
Polynomial Accesses::choiceOf(const Polynomial &Base,
                              std::set<unsigned> &Buffers, const Use &U) {
  std::optional<unsigned> Id = Base.asAtom();
  if (Id && !Symbols::isVariant(*Id)) {
    auto Place = Buffers.insert(*Id).first;
    return std::distance(Buffers.begin(), Place);
  }
  if (!Id || Syms.atom(*Id).K != Atom::Select)
    throw Refusal{Refusal::UnknownBase, U.I->getDebugLoc()};
  const Atom &A = Syms.atom(*Id);
  Polynomial IfTrue = choiceOf(A.A, Buffers, U);
  return Syms.select(A.Number, IfTrue, choiceOf(A.B, Buffers, U));
}

Accesses::Key Accesses::classify(Use &U) {
  const Loop *L = R.loopOf(U.I->getParent());
  Symbol Address = U.Address ? *U.Address : Syms.evaluate(U.Pointer, L);
  // A length inside the offset may be a difference of two other pointers.
  std::optional<unsigned> Base = baseOf(Address.P, Syms);
  if (!Base)
    if (std::optional<unsigned> Object =
            Syms.Invariants.find(getUnderlyingObject(U.Pointer))) {
      Polynomial Pointer = Polynomial::atom(*Object);
      Address.P = Pointer + Syms.withoutPointers(Address.P - Pointer);
      Base = baseOf(Address.P, Syms);
    }
  if (!Base)
    throw Refusal{Refusal::UnknownBase, U.I->getDebugLoc()};
  U.Offset = Address.P - Polynomial::atom(*Base);
  Doms.require(Address.Requires, U.Domain);

  Key K{Array::Memory, {*Base}};
  if (Symbols::isVariant(*Base)) {
    if (const Atom &A = Syms.atom(*Base); A.K == Atom::Row) {
      K = classifyRow(U, A.A);
    } else {
      std::set<unsigned> Buffers;
      choiceOf(Polynomial::atom(*Base), Buffers, U);
      K = {Array::Alternating, to_vector<2>(Buffers)};
      U.Choice = choiceOf(Polynomial::atom(*Base), Buffers, U);
    }
  }
  K.Indirect = !isLinear(U.Offset);
  if (auto *Load = dyn_cast<LoadInst>(U.I); Load && !Syms.storeAfter(*Load))
    K.Hoisted =
        Syms.Invariants.find(U.I) ||
        (U.Model.Ty->isPointerTy() && !Syms.hasData(Syms.evaluate(U.I, L).P));
  return K;
}

/// Joins the keys of accesses that must be compared cell by cell.
void Accesses::unify(std::vector<Key> &Keys) {
  for (auto [U, K] : zip(Uses, Keys))
    for (const Key &Other : Keys) {
      if (K.K != Array::Memory || K.Hoisted || K.Indirect)
        break;
      std::optional<Polynomial> Slot = Syms.Invariants.addressOf(K.Bases[0]);
      if (Other.K == Array::Alternating &&
          is_contained(Other.Bases, K.Bases[0])) {
        U.Choice = find(Other.Bases, K.Bases[0]) - Other.Bases.begin();
        K = {Other.K, Other.Bases};
      } else if (Other.K == Array::Rows && Slot) {
        // One row of the table may have been loaded ahead of the others.
        std::optional<int64_t> At =
            (*Slot - Polynomial::atom(Other.Bases[0])).asConstant();
        auto Neighbour = find_if(Uses, [&, &Other = Other](const Use &Load) {
          return Load.Model.Ty->isPointerTy() && !Load.Writes &&
                 Syms.Invariants.find(getUnderlyingObject(Load.Pointer)) ==
                     Other.Bases[0];
        });
        if (At && *At % Other.RowStep == 0 && Neighbour != Uses.end()) {
          Syms.Invariants.assumeStillThere(K.Bases[0],
                                           *cast<LoadInst>(Neighbour->I));
          U.Choice = *At / Other.RowStep;
          K = {Other.K, Other.Bases, Other.RowStep};
        }
      }
    }
  for (const Key &K : std::vector(Keys)) {
    auto Shares = [&](const Key &Other) {
      return Other.K == K.K && Other.Bases == K.Bases && !Other.Hoisted;
    };
    if (K.Indirect && any_of(zip(Uses, Keys), [&](auto Pair) {
          return std::get<0>(Pair).Writes && Shares(std::get<1>(Pair));
        }))
      for (Key &Other : Keys)
        Other.Indirect |= Shares(Other);
  }
  for (auto [U, K] : zip(Uses, Keys))
    if (K.Indirect && (K.K != Array::Memory || isa<MemIntrinsic>(U.I)))
      throw Refusal{Refusal::UnknownBase, U.I->getDebugLoc()};
}

/// Turns a memset or memcpy into loops over the rows and elements it covers.
void Accesses::spread(Use &To, Use *From, ArrayRef<Key> Keys) {
  auto *Bulk = cast<MemIntrinsic>(To.I);
  Symbol Length =
      Syms.unsignedValue(Bulk->getLength(), R.loopOf(Bulk->getParent()));
  auto *Fill = dyn_cast<MemSetInst>(Bulk);
  bool Bytes = Fill && !isa<ConstantInt>(Fill->getValue());
  int64_t Size = Bytes ? 1 : std::gcd(Length.P.content(), int64_t(8));
  Type *Ty = Type::getIntNTy(Bulk->getContext(), Size * 8);

  SmallVector<Polynomial> Offsets;
  for (const Use *Side : {From, &To})
    for (auto [U, K] : zip(Uses, Keys))
      if (Side && K == Keys[Side - Uses.data()]) {
        if (Side == &To)
          Offsets.push_back(U.Offset);
        if (!isa<MemIntrinsic>(U.I) && !Bytes &&
            (U.Model.Ty->isIntegerTy() || U.Model.Ty->isFloatingPointTy()) &&
            Length.P.content() % sizeOf(U) == 0)
          std::tie(Ty, Size) = std::pair(U.Model.Ty, sizeOf(U));
      }
  SmallVector<Polynomial, 3> Strides = findShape(Offsets, Size, true).Strides;
  Strides.back() = Size;

  // Take whole rows as long as the strides divide the length.
  SmallVector<std::pair<Polynomial, Polynomial>> Loops;
  Polynomial Left = Length.P;
  for (const Polynomial &Stride : Strides)
    if (std::optional<Polynomial> Count = divideExactly(Left, Stride);
        Count && Forms.isTame(*Count) &&
        (&Stride == &Strides.back() || divideExactly(Stride, Size))) {
      if (*Count != 1)
        Loops.push_back({*Count, Stride});
      Left = Stride;
    }
  if (Left != Size)
    throw Refusal{Refusal::UnsupportedInstruction, Bulk->getDebugLoc(),
                  "a memset or memcpy whose length is not linear"};
  Doms.require(Length.Requires, To.Domain);

  Polynomial Inside;
  isl::set Domain = To.Domain;
  for (const auto &[Count, Stride] : Loops) {
    if (!Forms.assumeNonNegative(Count, Domain, Assumption::Form))
      throw Refusal{Refusal::UncountableLoop, Bulk->getDebugLoc()};
    Polynomial Iterator = Syms.iterator(Domain.tuple_dim());
    Forms.boundIterator(0, Count);
    Domain = resized(Domain, Domain.tuple_dim() + 1);
    Domain =
        Domain.intersect(whereNonNegative(Forms.function(Iterator, Domain)))
            .intersect(whereNegative(Forms.function(Iterator - Count, Domain)));
    Inside += Iterator * Stride;
  }
  for (Use *Side : {From, &To})
    if (Side) {
      Side->Domain = Domain;
      Side->Offset += Inside;
      Side->Model.Ty = Ty;
      Side->Model.Alignment = commonAlignment(Side->Model.Alignment, Size);
    }
}

/// Moves whole rows between subscripts until each lies within its row, judged
/// at small sizes. Returns false if rows of constant length overlap even then.
bool Accesses::fit(Shape &Form, ArrayRef<Use *> Members) {
  for (unsigned Dim = Form.Strides.size(); Dim-- > 1;) {
    std::optional<Polynomial> Length =
        divideExactly(Form.Strides[Dim - 1], Form.Strides[Dim]);
    if (!Length)
      continue;
    int64_t Low = INT64_MAX, High = INT64_MIN;
    std::map<std::pair<isl_set *, Polynomial>, int64_t> Moves;
    for (auto [U, Subscripts] : zip(Members, Form.Subscripts)) {
      Polynomial &Inner = Subscripts[Dim];
      if (Inner.anyAtom([&](unsigned Id) { return Syms.isEntry(Id); }))
        continue;
      auto [Moved, IsNew] = Moves.try_emplace({U->Domain.get(), Inner});
      if (!IsNew) {
        Inner -= *Length * Moved->second;
        Subscripts[Dim - 1] += Moved->second;
        continue;
      }
      if (!Forms.isTame(Inner))
        return false;
      isl::set Values =
          relationOf(U->Domain, {Forms.function(Inner, U->Domain)}).range();
      for (int64_t Size : {4, 16, 64}) {
        isl::set Sample = Forms.sample(Values, Size, Form.Strides);
        if (Sample.is_empty())
          continue;
        auto Row = int64_t(std::min(Length->evaluate([&](unsigned Id) {
          return double(Forms.sampleOf(Id, Size, Form.Strides));
        }),
                                    1e15));
        int64_t First = toInt(Sample.dim_min_val(0));
        int64_t Last = toInt(Sample.dim_max_val(0));
        int64_t Rows = Row > 0 ? divideFloorSigned(First + Last, 2 * Row) : 0;
        // A stencil reaches just outside its row without meaning another.
        if (std::abs(First) <= 3 && Row > 6 && First < Last)
          Rows = 0;
        Moved->second = Rows;
        Inner -= *Length * Rows;
        Subscripts[Dim - 1] += Rows;
        Low = std::min(Low, First - Rows * Row);
        High = std::max(High, Last - Rows * Row);
        break;
      }
    }
    if (Length->asConstant() && Low <= High &&
        High - Low >= Length->asConstant())
      return false;
  }
  return true;
}

void Accesses::boundIndirect(Array &A, ArrayRef<Use *> Members) {
  A.Strides = {1};
  std::optional<isl::set> Bytes;
  for (Use *U : Members) {
    Polynomial Low = U->Offset, High = Low + (sizeOf(*U) - 1);
    for (const auto &[M, C] : U->Offset) {
      if (M.size() != 1 || !Syms.hasData(Polynomial::atom(M[0])))
        continue;
      Value *V = Syms.atom(M[0]).V;
      ConstantRange Values = computeConstantRange(V, true).intersectWith(
          ConstantRange::fromKnownBits(
              computeKnownBits(V, U->I->getDataLayout()), true));
      if (Values.isEmptySet() || Values.getMinSignedBits() > 21)
        continue;
      int64_t Least = Values.getSignedMin().getSExtValue();
      int64_t Most = Values.getSignedMax().getSExtValue();
      Low = Low.substituted(M[0], C > 0 ? Least : Most);
      High = High.substituted(M[0], C > 0 ? Most : Least);
    }
    A.Unbounded |= !Forms.isTame(Low);
    if (A.Unbounded)
      return;
    for (const Polynomial *End : {&Low, &High}) {
      isl::set Reach =
          relationOf(U->Domain, {Forms.function(*End, U->Domain)}).range();
      Bytes = Bytes ? Bytes->unite(Reach) : Reach;
    }
  }
  A.Extent.push_back({lowestOf(Bytes.value(), 0), highestOf(*Bytes, 0)});
}

void Accesses::model(const Key &K, ArrayRef<Use *> Members) {
  Array A{K.K, S.Invariants[K.Bases[0]].Name, K.Bases};
  for (unsigned Base : drop_begin(K.Bases))
    A.Name += "_" + S.Invariants[Base].Name;
  A.Indirect = K.Indirect;
  A.Hoisted = K.Hoisted;
  SmallVector<Polynomial> Offsets;
  int64_t Size = 0;
  for (Use *U : Members) {
    U->Model.ArrayId = S.Arrays.size();
    A.Written |= U->Writes;
    Offsets.push_back(U->Offset);
    Size = std::gcd(Size, sizeOf(*U));
  }
  for (unsigned Base : K.Bases)
    Syms.Invariants.use(Base);
  if (K.Indirect) {
    boundIndirect(A, Members);
    S.Arrays.push_back(A);
    return;
  }

  bool Refines = !Forms.options().keepsLoops();
  if (Refines)
    chooseRows(findShape(Offsets, Size, true), Offsets);
  Shape Form;
  for (bool ConstantRows : {true, false}) {
    Form = findShape(Offsets, Size, ConstantRows, Refines);
    if (Refines && A.Written)
      separateFields(Form, Members);
    if (fit(Form, Members))
      break;
  }
  if (A.firstStrided()) {
    Form.Strides.insert(Form.Strides.begin(), K.RowStep);
    for (auto [U, Subscripts] : zip(Members, Form.Subscripts))
      Subscripts.insert(Subscripts.begin(), U->Choice);
  }
  for (auto [U, Subscripts] : zip(Members, Form.Subscripts)) {
    takeEntries(*U, Subscripts, A);
    A.Indirect |= !U->Entries.empty();
  }
  A.Offset = Form.Common;
  A.Strides = Form.Strides;
  Syms.Invariants.use(A.Offset);
  for (auto [Dim, Stride] : enumerate(A.Strides)) {
    Syms.Invariants.use(Stride);
    isl::set Values = isl::set::empty(setSpace(S.ctx(), 1));
    std::map<std::tuple<isl_set *, Polynomial, unsigned>, isl::pw_aff> Known;
    for (auto [U, Subscripts] : zip(Members, Form.Subscripts)) {
      if (!Forms.isTame(Subscripts[Dim]))
        throw Refusal{Refusal::UnboundedAccess, U->I->getDebugLoc(),
                      mention(A)};
      U->Model.Cells = sizeOf(*U) / A.Strides.back().coefficient({});
      std::tuple Kind(U->Domain.get(), Subscripts[Dim], U->Model.Cells);
      if (auto Same = Known.find(Kind); Same != Known.end()) {
        U->Model.Subscripts.push_back(Same->second);
        continue;
      }
      isl::pw_aff F = Forms.function(Subscripts[Dim], U->Domain);
      U->Model.Subscripts.push_back(F);
      if (U->Model.Unknown >> (A.Strides.size() - 1 - Dim) & 1)
        continue;
      Known.emplace(Kind, F);
      Values = Values.unite(relationOf(U->Domain, {F}).range());
      if (U->Model.Cells > 1 && Dim + 1 == A.Strides.size())
        Values = Values.unite(
            relationOf(U->Domain, {F.add_constant(U->Model.Cells - 1)})
                .range());
    }
    Values = Values.intersect_params(S.Context).coalesce();
    if (hasSteepDivision(Values))
      throw PolynomialOverflow();
    A.Extent.push_back(
        {lowestOf(Values, 0).coalesce().gist_params(S.Context),
         highestOf(Values, 0).coalesce().gist_params(S.Context)});
  }
  S.Arrays.push_back(A);
}

void Accesses::checkCells() {
  for (LoadInst *Load : Syms.cells()) {
    StoreInst *Store = Syms.storeAfter(*Load);
    unsigned Cell = Syms.Invariants.cellOf(*Load).value();
    // The guard keeps the writes to all other arrays away.
    auto Disturbs = [&](const Use &Other) {
      const Use &Own = of(Store, true);
      if (!Other.Writes || Syms.Invariants.writesCell(*Other.I, Cell) ||
          Other.Model.ArrayId != Own.Model.ArrayId)
        return false;
      std::optional<int64_t> Gap = (Other.Offset - Own.Offset).asConstant();
      return !Gap || S.Arrays[Own.Model.ArrayId].K != Array::Memory ||
             (*Gap < sizeOf(Own) && -*Gap < sizeOf(Other));
    };
    if (!Doms.of(Store->getParent()) || any_of(Uses, Disturbs))
      throw Retry{Load};
  }
}

} // namespace polyloom
