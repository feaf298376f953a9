#include "Invariants.h"

#include "Allocations.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxOutsideDepth = 12, MaxInsideDepth = 64;

InvariantTable::InvariantTable(Scop &S, const Region &R, BatchAAResults &AA,
                               const Hints &H)
    : S(S), R(R), AA(AA), H(H) {}

unsigned InvariantTable::add(Invariant New) {
  spendOnScan(ctx(), S.Invariants.size());
  for (auto [Id, Old] : enumerate(S.Invariants))
    if (Old.K == New.K && Old.K != Invariant::LiveIn &&
        Old.K != Invariant::Column && Old.K != Invariant::Survey &&
        Old.Ty == New.Ty && Old.Operands == New.Operands &&
        Old.Poly == New.Poly && Old.Divisor == New.Divisor &&
        (!Old.V || cast<Instruction>(Old.V)->isIdenticalToWhenDefined(
                       cast<Instruction>(New.V))))
      return Id;
  if (New.Name.empty() || New.Name.size() > 40)
    New.Name = "v" + utostr(S.Invariants.size());
  S.Invariants.push_back(std::move(New));
  Extras.emplace_back();
  return S.Invariants.size() - 1;
}

unsigned InvariantTable::liveIn(Value *V) {
  if (auto Known = LiveIns.find(V); Known != LiveIns.end())
    return Known->second;
  Invariant New{Invariant::LiveIn, V->getType(), V};
  New.Name = sourceNameOf(V);
  if (const auto *Real = dyn_cast<ConstantFP>(V)) {
    SmallString<16> Digits;
    Real->getValueAPF().toString(Digits);
    New.Name = Digits.str();
  } else if (const auto *Whole = dyn_cast<ConstantInt>(V)) {
    New.Name = llvm::toString(Whole->getValue(), 10, true);
  }
  unsigned Id = add(New);
  return LiveIns[V] = Id;
}

unsigned InvariantTable::quotient(const Polynomial &P, int64_t Divisor) {
  Invariant New{Invariant::Sum, Type::getInt64Ty(R.exit()->getContext())};
  New.Poly = P;
  New.Divisor = Divisor;
  New.Name = "(" + S.nameOf(P) + ")";
  if (Divisor > 1)
    New.Name = "(" + New.Name + " / " + itostr(Divisor) + ")";
  unsigned Id = add(New);
  if (Divisor > 1 && Extras[Id].MustBeZero.empty())
    Extras[Id].MustBeZero.push_back(P - Polynomial::atom(Id) * Divisor);
  return Id;
}

bool InvariantTable::mayDivide() const {
  const Triple &Target = tripleOf(*R.exit()->getModule());
  return !H.KeepsLoops &&
         (Target.getArch() == Triple::x86_64 || Target.isAArch64());
}

unsigned InvariantTable::ratio(const Polynomial &P, const Polynomial &Divisor) {
  Type *Ty = Type::getInt64Ty(R.exit()->getContext());
  Value *Blank = PoisonValue::get(Ty);
  auto Apply = [&](Instruction *I, SmallVector<unsigned, 2> Operands) {
    Invariant New{Invariant::Op, I->getType(), S.adopt(I), std::move(Operands)};
    New.Poly = I->isIntDivRem() ? Divisor : 0;
    New.Name = "((" + S.nameOf(P) + ") / " + S.nameOf(Divisor) + ")";
    return add(New);
  };
  // The guard may divide before it has looked at the divisor.
  unsigned Given = quotient(Divisor, 1), One = quotient(1, 1);
  unsigned IsPositive =
      Apply(new ICmpInst(ICmpInst::ICMP_SGE, Blank, Blank), {Given, One});
  unsigned Safe =
      Apply(SelectInst::Create(PoisonValue::get(S.Invariants[IsPositive].Ty),
                               Blank, Blank),
            {IsPositive, Given, One});
  return Apply(BinaryOperator::CreateSDiv(Blank, Blank),
               {quotient(P, 1), Safe});
}

unsigned InvariantTable::exactRatio(const Polynomial &P,
                                    const Polynomial &Divisor) {
  unsigned Id = ratio(P, Divisor);
  if (Extras[Id].MustBeZero.empty()) {
    Extras[Id].MustBeZero.push_back(P - Polynomial::atom(Id) * Divisor);
    if (std::exchange(Extras[Id].Used, false))
      use(Id);
  }
  return Id;
}

unsigned InvariantTable::surveyed(StringRef What, StringRef Name) {
  Invariant New{Invariant::Survey, Type::getInt64Ty(R.exit()->getContext())};
  New.Name = (What + "(" + Name + ")").str();
  return add(New);
}

unsigned InvariantTable::opaqueOne(Type *Ty) {
  Module &M = *R.exit()->getModule();
  std::string Name =
      formatv("polyloom.one.{0}x{1}", *Ty->getScalarType(),
              M.getDataLayout().getTypeStoreSize(Ty).getFixedValue());
  Constant *One = M.getOrInsertGlobal(Name, Ty, [&] {
    return new GlobalVariable(M, Ty, true, GlobalValue::PrivateLinkage,
                              ConstantFP::get(Ty, 1), Name);
  });
  auto *Load = new LoadInst(Ty, One, "", /*isVolatile=*/true,
                            One->getPointerAlignment(M.getDataLayout()));
  Invariant New{Invariant::Op, Ty, S.adopt(Load), {liveIn(One)}};
  New.Name = "1";
  return add(New);
}

Polynomial InvariantTable::scaled(Polynomial P) const {
  for (auto [Id, Value] : Fixed)
    P = P.substituted(Id, Value);
  for (auto [Id, I] : enumerate(S.Invariants))
    if (std::optional<unsigned> Whole = I.Poly.asAtom(); Whole && I.Divisor > 1)
      P = P.substituted(*Whole, Polynomial::atom(Id) * I.Divisor);
  return P;
}

std::optional<unsigned> InvariantTable::find(Value *V, unsigned Depth) {
  if (auto Known = Numbers.find(V); Known != Numbers.end())
    return Known->second;
  Numbers[V] = std::nullopt;
  std::optional<unsigned> Id = number(V, Depth);
  if (!Id && !R.defines(V))
    Id = liveIn(V);
  return Numbers[V] = Id;
}

std::optional<unsigned> InvariantTable::number(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  bool Inside = R.defines(V);
  if (!I || Depth > (Inside ? MaxInsideDepth : MaxOutsideDepth) ||
      H.Varying.contains(V) || (!Inside && H.Taken.contains(I->getParent())))
    return std::nullopt;
  // Any address but null will do, since nothing goes through it.
  if (Inside && isAllocation(*I)) {
    if (Instruction *First = earlierTwinOf(*I, R))
      return find(First, Depth);
    Constant *Address = ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(I->getContext()), 1), I->getType());
    Invariant New{Invariant::LiveIn, I->getType(), Address};
    New.Name = sourceNameOf(I);
    return add(New);
  }
  if (auto *Load = dyn_cast<LoadInst>(I))
    return numberLoad(*Load, Depth);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return Inside ? numberPhi(*Phi, Depth) : std::nullopt;
  bool Simple = isa<BinaryOperator, CastInst, ICmpInst, SelectInst,
                    GetElementPtrInst, MinMaxIntrinsic>(I) &&
                all_of(I->operands(), [](const Use &U) {
                  return U->getType()->isIntOrPtrTy();
                });
  if (Inside ? !isa<CallBase>(I) || isPureCall(*I)
             : Simple && isSafeToSpeculativelyExecute(I))
    return numberOperation(*I, Depth);
  return std::nullopt;
}

std::optional<unsigned> InvariantTable::numberOperation(Instruction &I,
                                                        unsigned Depth) {
  Invariant New{Invariant::Op, I.getType()};
  SmallVector<std::string> Names;
  for (unsigned Index = 0; Index < dataOperands(I); ++Index) {
    std::optional<unsigned> Operand = find(I.getOperand(Index), Depth + 1);
    if (!Operand)
      return std::nullopt;
    New.Operands.push_back(*Operand);
    Names.push_back(S.Invariants[*Operand].Name);
  }
  Instruction *Operation = S.adopt(I.clone());
  Operation->dropPoisonGeneratingAnnotations();
  Operation->dropUBImplyingAttrsAndMetadata();
  New.V = Operation;
  New.Name = isa<CastInst, FreezeInst>(I) ? Names[0] : sourceNameOf(&I);
  unsigned Id = add(New);
  if (!isSafeToSpeculativelyExecute(&I)) {
    Extras[Id].MayTrap = true;
    Extras[Id].Origins.push_back(&I);
  }
  return Id;
}

std::optional<unsigned> InvariantTable::numberAddress(Value *Pointer,
                                                      unsigned Depth) {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Pointer, Offset,
                                                 R.exit()->getDataLayout());
  auto *BaseInst = dyn_cast<Instruction>(Base);
  if (Base->getType() != Pointer->getType() ||
      (BaseInst && H.Taken.contains(BaseInst->getParent()))) {
    Base = Pointer;
    Offset = 0;
  }
  std::optional<unsigned> Id = find(Base, Depth + 1);
  return Id ? std::optional(displaced(*Id, Offset)) : std::nullopt;
}

unsigned InvariantTable::displaced(unsigned Base, const Polynomial &Offset) {
  if (Offset.isZero())
    return Base;
  Invariant New{Invariant::Sum, S.Invariants[Base].Ty, nullptr, {Base}, Offset};
  New.Name = "(" + S.Invariants[Base].Name + " + " + S.nameOf(Offset) + ")";
  return add(New);
}

std::pair<unsigned, int64_t> InvariantTable::split(unsigned Pointer) const {
  const Invariant &I = S.Invariants[Pointer];
  if (I.K == Invariant::Sum)
    return {I.Operands[0], I.Poly.coefficient({})};
  return {Pointer, 0};
}

std::optional<Polynomial> InvariantTable::addressOf(unsigned Id) const {
  for (const auto &[Place, Loaded] : Loads)
    if (auto [Base, Offset] = split(Place.first); Loaded == Id)
      return Polynomial::atom(Base) + Offset;
  return std::nullopt;
}

bool InvariantTable::isAbove(unsigned A, unsigned B, bool Hunch) {
  // A container keeps its end after its beginning.
  if (std::optional<Polynomial> X = addressOf(A), Y = addressOf(B);
      X && Y && (*X - *Y).asConstant())
    Hunch = (*X - *Y).asConstant() > 0;
  return Above.try_emplace({A, B}, Hunch).first->second;
}

void InvariantTable::assumeStillThere(unsigned Id, LoadInst &Neighbour) {
  auto Entry = find_if(Loads, [&](const auto &E) { return E.second == Id; });
  unsigned Again = add({Invariant::Op,
                        Neighbour.getType(),
                        S.adopt(Neighbour.clone()),
                        {Entry->first.first}});
  Extras[Again].Origins.push_back(&Neighbour);
  Extras[Again].MayTrap = true;
  assumeEqual(Id, Again);
  use(Id);
}

/// Whether it is likely, not merely possible, that the region changes what
/// \p Load reads. Pointers get no benefit of the doubt, as the guard follows
/// them before it has checked for overlap.
bool InvariantTable::isOverwritten(LoadInst &Load) {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand());
  bool IsPointer = Load.getType()->isPointerTy();
  bool InFortran =
      !H.KeepsLoops && languageOf(*Load.getModule()) == Language::Fortran;
  auto IsIndexed = [&](const Value *Pointer) {
    int64_t Bytes = 0;
    return R.defines(
        GetPointerBaseWithConstantOffset(Pointer, Bytes, Load.getDataLayout()));
  };
  spendOnScan(ctx(), R.instructions().size());
  return any_of(R.instructions(), [&](Instruction *I) {
    auto *Store = dyn_cast<StoreInst>(I);
    if (!Store && !isa<MemIntrinsic>(I))
      return false;
    MemoryLocation Written =
        Store ? MemoryLocation::get(Store)
              : MemoryLocation::getForDest(cast<MemIntrinsic>(I));
    bool SameType = Store && getLoadStoreType(Store) == Load.getType();
    bool SameObject = getUnderlyingObject(Written.Ptr) == Object;
    // A bound in a derived type is hardly an element of an array in it.
    if (InFortran && Load.getType()->isIntegerTy() &&
        !IsIndexed(Load.getPointerOperand()) && IsIndexed(Written.Ptr))
      return false;
    // A copy of a structure moves its pointers as bytes or integers.
    return (IsPointer ? SameType || SameObject : SameType && SameObject) &&
           AA.alias(Written, MemoryLocation::get(&Load)) !=
               AliasResult::NoAlias;
  });
}

void InvariantTable::assumeEqual(unsigned Kept, unsigned Other) {
  Polynomial Difference = Polynomial::atom(Kept) - Polynomial::atom(Other);
  if (Kept == Other || is_contained(Extras[Kept].MustBeZero, Difference))
    return;
  Extras[Kept].MustBeZero.push_back(Difference);
  if (std::exchange(Extras[Kept].Used, false))
    use(Kept);
}

unsigned InvariantTable::hoist(LoadInst &Load, unsigned Address) {
  Type *Ty = Load.getType();
  Invariant New{Invariant::Op, Ty, S.adopt(Load.clone()), {Address}};
  cast<LoadInst>(New.V)->setAlignment(Align(1));
  unsigned Id = add(New);
  Extras[Id].Origins.push_back(&Load);
  auto [Base, Offset] = split(Address);
  const Invariant &Object = S.Invariants[Base];
  const DataLayout &DL = Load.getDataLayout();
  Extras[Id].MayTrap =
      Object.K != Invariant::LiveIn || Offset < 0 ||
      !isDereferenceableAndAlignedPointer(
          Object.V, Align(1),
          APInt(64, Offset + DL.getTypeStoreSize(Ty).getFixedValue())
              .zextOrTrunc(DL.getIndexTypeSizeInBits(Object.Ty)),
          DL);
  return Id;
}

std::optional<unsigned> InvariantTable::cellOf(Instruction &Access) {
  return numberAddress(getLoadStorePointerOperand(&Access), 0);
}

bool InvariantTable::writesCell(Instruction &I, unsigned Cell) {
  return isa<StoreInst>(I) && getLoadStoreType(&I)->isPointerTy() &&
         cellOf(I) == Cell;
}

unsigned InvariantTable::initialValue(LoadInst &Load) {
  unsigned Address = cellOf(Load).value(), Id = hoist(Load, Address);
  if (S.Invariants[Address].Name.size() < 40)
    S.Invariants[Id].Name = "(*" + S.Invariants[Address].Name + ")";
  return Id;
}

std::optional<unsigned> InvariantTable::numberLoad(LoadInst &Load,
                                                   unsigned Depth) {
  bool Inside = R.defines(&Load);
  Type *Ty = Load.getType();
  bool Comparable = Ty->isPointerTy() ||
                    (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
  if (!Load.isSimple() || !(Inside || Comparable) || isOverwritten(Load))
    return std::nullopt;
  if (LoadInst *First = H.RowLengths.lookup(&Load))
    return numberColumn(Load, *First, Depth);
  std::optional<unsigned> Address =
      numberAddress(Load.getPointerOperand(), Depth);
  if (!Address)
    return std::nullopt;

  unsigned Id = Inside ? hoist(Load, *Address) : liveIn(&Load);
  if (sourceNameOf(&Load).empty() && S.Invariants[*Address].Name.size() < 40)
    S.Invariants[Id].Name = "(*" + S.Invariants[*Address].Name + ")";
  if (!Comparable)
    return Id;
  unsigned First = Loads.try_emplace({*Address, Ty}, Id).first->second;
  assumeEqual(First, Id);
  return First;
}

/// Each load has a column of its own, for the rows that it reads. The model
/// uses that of \p First for all of them.
std::optional<unsigned>
InvariantTable::numberColumn(LoadInst &Load, LoadInst &First, unsigned Depth) {
  std::optional<unsigned> Table =
      find(getUnderlyingObject(Load.getPointerOperand()), Depth + 1);
  if (!Table)
    return std::nullopt;
  Invariant New{Invariant::Column, Load.getType(), nullptr, {*Table}};
  New.Name = "len(" + S.Invariants[*Table].Name + ")";
  unsigned Id = add(New);
  Extras[Id].Origins.push_back(&Load);
  Extras[Id].MayTrap = true;
  std::optional<unsigned> Kept = &Load == &First ? Id : find(&First, Depth);
  if (Kept)
    assumeEqual(*Kept, Id);
  return Kept;
}

/// A PHI is invariant if all that flows into it is one value. That is how a
/// bound looks that the code reloads after each store.
std::optional<unsigned> InvariantTable::numberPhi(PHINode &Phi,
                                                  unsigned Depth) {
  SmallSetVector<Value *, 8> Web;
  SmallSetVector<unsigned, 4> Sources;
  Web.insert(&Phi);
  for (unsigned Next = 0; Next < Web.size(); ++Next) {
    auto *Member = dyn_cast<PHINode>(Web[Next]);
    if (Member && R.defines(Member)) {
      for (auto [V, From] : zip(Member->incoming_values(), Member->blocks()))
        if (R.contains(From) || From == R.preheader())
          Web.insert(V);
    } else if (std::optional<unsigned> Id = find(Web[Next], Depth + 1)) {
      Sources.insert(*Id);
    } else {
      return std::nullopt;
    }
  }
  if (Sources.size() == 1)
    return Sources[0];
  // The first load may reach the region through a PHI of its own.
  auto IsLoad = [&](unsigned Id) {
    return any_of(Loads, [&](auto &Entry) { return Entry.second == Id; });
  };
  // The length of the first row may have been loaded ahead of the others.
  if (Sources.size() == 2)
    for (auto [Column, Other] :
         {std::pair(Sources[0], Sources[1]), std::pair(Sources[1], Sources[0])})
      if (S.Invariants[Column].K == Invariant::Column && IsLoad(Other)) {
        assumeEqual(Column, Other);
        return Column;
      }
  bool Reloads =
      any_of(Web, [&](Value *V) { return R.defines(V) && !isa<PHINode>(V); });
  if (Sources.size() == 2 && Reloads)
    for (auto [Load, Other] :
         {std::pair(Sources[0], Sources[1]), std::pair(Sources[1], Sources[0])})
      if (IsLoad(Load) &&
          isa<PHINode>(S.Invariants[Other].V ? S.Invariants[Other].V
                                             : S.Invariants[Load].V)) {
        assumeEqual(Load, Other);
        return Load;
      }
  return std::nullopt;
}

bool InvariantTable::isAssumed(unsigned Id) const {
  SmallSetVector<unsigned, 8> Parts;
  Parts.insert(Id);
  for (size_t Next = 0; Next != Parts.size(); ++Next) {
    const Invariant &I = S.Invariants[Parts[Next]];
    if (I.K == Invariant::Column || !Extras[Parts[Next]].MustBeZero.empty())
      return true;
    insertAll(Parts, I.Operands);
    for (const auto &[M, C] : I.Poly)
      insertAll(Parts, M);
  }
  return false;
}

void InvariantTable::use(unsigned Id) {
  if (std::exchange(Extras[Id].Used, true))
    return;
  for (unsigned Operand : S.Invariants[Id].Operands)
    use(Operand);
  use(S.Invariants[Id].Poly);
  for (const Polynomial &Zero : Extras[Id].MustBeZero) {
    use(Zero);
    if (none_of(S.Assumptions, [&](auto &A) { return A.Zero == Zero; }))
      S.Assumptions.push_back(
          {Assumption::Form,
           S.Invariants[Id].Divisor > 1
               ? "a stride or length is not a whole number of elements"
           : isa_and_nonnull<BinaryOperator>(S.Invariants[Id].V)
               ? "a length is not a whole number of steps"
               : "two loads of " + S.Invariants[Id].Name + " differ",
           std::nullopt,
           {},
           Zero});
  }
}

void InvariantTable::use(const Polynomial &P) {
  for (const auto &[M, C] : P)
    for (unsigned Atom : M)
      use(Atom);
}

std::vector<InvariantTable::Hoisted> InvariantTable::hoisted() const {
  std::vector<Hoisted> All;
  for (auto [Id, E] : enumerate(Extras))
    if (E.Used && !E.Origins.empty())
      All.push_back({unsigned(Id), E.Origins, E.MayTrap});
  return All;
}

} // namespace polyloom
