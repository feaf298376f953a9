#include "Allocations.h"

#include "Accesses.h"
#include "Pointers.h"
#include "Routines.h"
#include "Stacks.h"
#include "Stages.h"
#include "polyloom/Model/Effects.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace polyloom {

/// On the memsets that only the model sees.
constexpr StringLiteral ZerosMark = "polyloom.zeros";

static bool hasKind(const CallBase &Call, AllocFnKind Kind) {
  Attribute Kinds = Call.getFnAttr(Attribute::AllocKind);
  return Kinds.isValid() && (Kinds.getAllocKind() & Kind) == Kind &&
         !Call.isNoBuiltin();
}

/// C++ lets a compiler leave out the calls of new and delete that have this.
static bool isReplaceable(const CallBase &Call) {
  return Call.getAttributes().hasFnAttr(Attribute::Builtin) && Call.arg_size();
}

bool isAllocation(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !I.getType()->isPointerTy())
    return isa<AllocaInst>(I) && !I.getType()->getPointerAddressSpace();
  return Call->getIntrinsicID() == Intrinsic::stacksave ||
         (Call->hasFnAttr(Attribute::AllocSize) &&
          Call->hasRetAttr(Attribute::NoAlias) &&
          (hasKind(*Call, AllocFnKind::Alloc | AllocFnKind::Uninitialized) ||
           hasKind(*Call, AllocFnKind::Alloc | AllocFnKind::Zeroed) ||
           isReplaceable(*Call)));
}

bool isRelease(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && I.getType()->isVoidTy() &&
         (Call->getIntrinsicID() == Intrinsic::stackrestore ||
          hasKind(*Call, AllocFnKind::Free) || isReplaceable(*Call));
}

/// Rust calls this empty function before each allocation, for its linker.
static bool isAllocatorCheck(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() &&
         Call->getCalledFunction()->getName().contains(
             "__rust_no_alloc_shim_is_unstable");
}

bool managesMemory(const Instruction &I) {
  return isAllocation(I) || isRelease(I) || isAllocatorCheck(I);
}

DenseSet<const Instruction *> privateAllocationsOf(const Loop &L) {
  DenseSet<const Instruction *> Private;
  auto Matters = [&](const Instruction &I) {
    return L.contains(&I) || !isFailureBlock(I.getParent());
  };
  auto IsInside = [&](const Value *V) {
    return L.contains(cast<Instruction>(V));
  };
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB) {
      if (isAllocatorCheck(I))
        Private.insert(&I);
      if (!isAllocation(I))
        continue;
      Pointers Into(I, Matters);
      if (Into.Escapes || !all_of(Into.All, IsInside) ||
          !all_of(Into.Uses, IsInside))
        continue;
      Private.insert(&I);
      for (const Instruction *User : Into.Uses)
        if (isRelease(*User))
          Private.insert(User);
    }
  return Private;
}

Instruction *earlierTwinOf(Instruction &Allocation, const Region &R) {
  const BasicBlock *Own = Allocation.getParent();
  Instruction *Twin = nullptr;
  for (User *U : Allocation.users())
    for (Value *V : isa<PHINode>(U) ? to_vector(U->operand_values())
                                    : SmallVector<Value *>()) {
      auto *Other = dyn_cast<CallBase>(V);
      if (!Other || Other == &Allocation || !isAllocation(*Other))
        continue;
      // With a third, two that stand for one might both be made.
      if ((Twin && Twin != Other) || !R.defines(Other) ||
          R.loopOf(Other->getParent()) != R.loopOf(Own) ||
          R.reaches(Other->getParent(), Own) ||
          R.reaches(Own, Other->getParent()))
        return nullptr;
      Twin = Other;
    }
  return Twin && R.positionOf(Twin) < R.positionOf(&Allocation) &&
                 count_if(Twin->users(), IsaPred<PHINode>) == 1
             ? Twin
             : nullptr;
}

static Pointers pointersInto(const Instruction &Object, const Region &R) {
  return {Object, [&](const Instruction &I) {
            return R.defines(&I) || (isClearing(I) && R.loopOf(I.getParent()));
          }};
}

SmallVector<const Value *> loadsOfAllocations(const Region &R) {
  SmallVector<const Value *> Loads;
  for (const Instruction *I : R.instructions())
    if (isAllocation(*I))
      copy_if(pointersInto(*I, R).Uses, std::back_inserter(Loads),
              IsaPred<LoadInst>);
  return Loads;
}

/// A move between new memory and other memory is a copy.
static void turnMovesIntoCopies(const Instruction &Allocation) {
  Pointers Into(Allocation, [](const Instruction &) { return true; });
  for (const Instruction *I : Into.Uses)
    if (auto *Move = const_cast<MemMoveInst *>(dyn_cast<MemMoveInst>(I));
        Move && !Into.Escapes &&
        Into.All.contains(Move->getRawDest()) !=
            Into.All.contains(Move->getRawSource()))
      Move->setCalledFunction(declarationOf(
          *Move->getModule(), Intrinsic::memcpy,
          {Move->getRawDest()->getType(), Move->getRawSource()->getType(),
           Move->getLength()->getType()}));
}

void restorePointers(Function &F) {
  auto AllocationOf = [](Value *V) -> Value * {
    auto *Cast = dyn_cast<PtrToIntInst>(V);
    auto *Call = Cast ? dyn_cast<CallBase>(Cast->getOperand(0)) : nullptr;
    return Call && isAllocation(*Call) ? Call : nullptr;
  };
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    auto *Number =
        isa<IntToPtrInst>(I) ? dyn_cast<PHINode>(I.getOperand(0)) : nullptr;
    if (!Number || I.getType()->getPointerAddressSpace() ||
        Number->getType() != F.getDataLayout().getIntPtrType(I.getType()) ||
        count_if(Number->incoming_values(), AllocationOf) != 1 ||
        count_if(Number->incoming_values(), IsaPred<ConstantInt>) + 1 !=
            Number->getNumIncomingValues())
      continue;
    PHINode *Pointer =
        PHINode::Create(I.getType(), 2, "", Number->getIterator());
    for (auto [V, From] : zip(Number->incoming_values(), Number->blocks()))
      Pointer->addIncoming(
          isa<Constant>(V)
              ? ConstantExpr::getIntToPtr(cast<Constant>(V), I.getType())
              : AllocationOf(V),
          From);
    I.replaceAllUsesWith(Pointer);
    Replaced.push_back(&I);
  }
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
}

static void spellOutZeros(CallInst &Call) {
  auto [Size, Count] = Call.getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
  IRBuilder<> B(Call.getNextNode());
  Value *Bytes = Call.getArgOperand(Size);
  if (Count)
    Bytes = B.CreateMul(Bytes, B.CreateZExtOrTrunc(Call.getArgOperand(*Count),
                                                   Bytes->getType()));
  B.CreateMemSet(&Call, B.getInt8(0), Bytes, Align(1))
      ->setMetadata(ZerosMark, MDNode::get(Call.getContext(), {}));
}

void prepareAllocations(Function &F, const LoopInfo &LI) {
  for (Instruction &I : instructions(F)) {
    if (!isAllocation(I) || !LI.getLoopFor(I.getParent()))
      continue;
    turnMovesIntoCopies(I);
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && hasKind(*Call, AllocFnKind::Zeroed))
      spellOutZeros(*Call);
    markClearing(I, LI);
  }
}

void removeZeros(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<MemSetInst>(I) && I.getMetadata(ZerosMark))
      I.eraseFromParent();
}

/// A temporary is laid out by its subscripts, so different ones must have been
/// different cells: each stride must exceed all that the next one reaches.
static void assumeWholeRows(Scop &S, const Array &A) {
  auto AtLeastZero = [&](ArrayRef<std::pair<Polynomial, isl::pw_aff>> Sum) {
    Assumption New{Assumption::Form,
                   "a subscript of " + A.Name + " leaves its row"};
    for (const auto &[P, Times] : Sum)
      for (const auto &[M, C] : P)
        New.Terms.push_back({M, Times.scale(toVal(Times.ctx(), C))});
    S.Assumptions.push_back(New);
  };
  for (size_t Dim = 1; Dim < A.Strides.size(); ++Dim) {
    isl::pw_aff Count =
        A.Extent[Dim].High.sub(A.Extent[Dim].Low).add_constant(1);
    isl::pw_aff One = Count.scale(0).add_constant(1);
    AtLeastZero({{A.Strides[Dim - 1], One}, {-A.Strides[Dim], Count}});
  }
}

/// Makes a temporary of the array that the accesses to \p Object form, with a
/// copy for each iteration of \p L, if they form one.
static bool makeTemporary(Scop &S, const Region &R, const Accesses &Memory,
                          InvariantTable &Invariants, const Pointers &Object,
                          const Loop &L) {
  auto IsMember = [&](const Accesses::Use &U) {
    return Object.All.contains(U.Pointer);
  };
  const auto *First = find_if(Memory.all(), IsMember);
  if (First == Memory.all().end())
    return true;
  unsigned Id = First->Model.ArrayId;
  Array &A = S.Arrays[Id];
  if (A.K != Array::Memory || !A.Written ||
      any_of(Memory.all(),
             [&](const Accesses::Use &U) {
               return U.Model.ArrayId != Id
                          ? IsMember(U)
                          : !IsMember(U) || !L.contains(U.I) ||
                                U.Model.Cells != 1 ||
                                U.Model.Ty != First->Model.Ty ||
                                (isa<LoadInst>(U.I) && Invariants.find(U.I));
             }) ||
      (A.Indirect && !spreadStack(S, Id, R.depthOf(&L))))
    return false;
  assumeWholeRows(S, A);
  Array Private{Array::Temporary, A.Name};
  Private.Extent = A.Extent;
  Private.Life = Lifetime::Local;
  Private.Written = true;
  Private.Ty = First->Model.Ty;
  Private.Depth = R.depthOf(&L);
  A = Private;
  for (Statement &Stmt : S.Statements)
    for (Access &Old : Stmt.accesses())
      if (Old.ArrayId == Id)
        Old = S.temporaryAccess(Id, Stmt.depth(), Old.Subscripts);
  if (any_of(Object.Uses, [](const Instruction *I) { return isClearing(*I); }))
    clearFirst(S, Id, Invariants.liveIn(Constant::getNullValue(Private.Ty)));
  return true;
}

/// Whether each iteration of the loop around the marker \p Start has the
/// variable's whole life in it, with all of \p Uses.
static bool livesInIteration(const Instruction &Start,
                             ArrayRef<const Instruction *> Uses,
                             const Region &R) {
  const Loop &L = *R.loopOf(Start.getParent());
  auto IsEnd = [&](const User *U) {
    const auto *End = dyn_cast<IntrinsicInst>(U);
    return End && End->getIntrinsicID() == Intrinsic::lifetime_end &&
           R.loopOf(End->getParent()) == &L && R.DT.dominates(&Start, End) &&
           all_of(R.exitsOf(L), [&](BasicBlock *Exit) {
             return R.DT.dominates(End->getParent(), Exit);
           });
  };
  return any_of(Start.getOperand(0)->users(), IsEnd) &&
         count_if(Start.getOperand(0)->users(),
                  [&](const User *U) {
                    return R.defines(U) &&
                           cast<Instruction>(U)->isLifetimeStartOrEnd();
                  }) == 2 &&
         all_of(Uses, [&](const Instruction *I) {
           return !R.defines(I) || R.DT.dominates(&Start, I);
         });
}

void makeTemporaries(Scop &S, const Region &R, const Accesses &Memory,
                     InvariantTable &Invariants) {
  DenseSet<const Value *> Done;
  for (const Instruction *I : R.instructions()) {
    const Loop *L = R.loopOf(I->getParent());
    if (isAllocation(*I) && !Done.contains(I)) {
      Pointers Into = pointersInto(*I, R);
      insertAll(Done, Into.All);
      bool Lasts = any_of(Into.All, [&](const Value *V) {
        const BasicBlock *BB = cast<Instruction>(V)->getParent();
        return !L || !L->contains(BB) ||
               (isa<PHINode>(V) && BB == L->getHeader());
      });
      if (Lasts || Into.Escapes ||
          !makeTemporary(S, R, Memory, Invariants, Into, *L))
        throw Refusal{Refusal::UnsupportedInstruction, I->getDebugLoc(),
                      "an allocation that is not one iteration's own array of "
                      "one type with linear subscripts"};
      continue;
    }
    const auto *Start = dyn_cast<IntrinsicInst>(I);
    if (!L || !Start || Start->getIntrinsicID() != Intrinsic::lifetime_start)
      continue;
    const auto *Slot = dyn_cast<AllocaInst>(Start->getOperand(0));
    if (!Slot || R.defines(Slot))
      continue;
    if (Pointers Into(*Slot, [](const Instruction &) { return true; });
        !Into.Escapes && livesInIteration(*Start, Into.Uses, R))
      makeTemporary(S, R, Memory, Invariants, Into, *L);
  }
}

/// Whether what \p Object holds at the end of \p R may ever be read.
static bool isReadAfter(const Region &R, const Pointers &Object) {
  const Value *Start = Object.All[0];
  // A PHI may keep the last allocation while the next is made.
  bool Renews = none_of(Object.All, [&](const Value *V) {
    return isa<PHINode>(V) && !R.defines(V);
  });
  SmallPtrSet<const Instruction *, 16> Readers;
  for (const Instruction *I : Object.Uses)
    if (isCallBlock(*I->getParent()) ||
        (!isa<StoreInst, MemSetInst>(I) && !isRelease(*I)))
      Readers.insert(I);
  SmallSetVector<const BasicBlock *, 16> After;
  After.insert(R.exit());
  for (size_t Next = 0; Next != After.size(); ++Next) {
    const auto Stop = find_if(*After[Next], [&](const Instruction &I) {
      return Readers.contains(&I) || (Renews && &I == Start) ||
             (I.isLifetimeStartOrEnd() && markedBy(I) == Start);
    });
    if (Stop == After[Next]->end())
      insertAll(After, successors(After[Next]));
    else if (Readers.contains(&*Stop))
      return true;
  }
  return false;
}

void findSpentArrays(Scop &S, const Region &R, const Accesses &Memory) {
  for (auto [Id, A] : enumerate(S.Arrays)) {
    if (A.K != Array::Memory || !A.Written || A.Indirect)
      continue;
    const Accesses::Use &First =
        *find_if(Memory.all(), [Id = Id](const Accesses::Use &U) {
          return U.Model.ArrayId == Id;
        });
    const auto *Object =
        dyn_cast<Instruction>(getUnderlyingObject(First.Pointer));
    if (!Object || !isAllocation(*Object))
      continue;
    Pointers Into(*Object, [](const Instruction &) { return true; });
    if (!Into.Escapes && !isReadAfter(R, Into) &&
        all_of(Memory.all(), [&, Id = Id](const Accesses::Use &U) {
          return (U.Model.ArrayId == Id) == Into.All.contains(U.Pointer);
        }))
      A.Life = Lifetime::Spent;
  }
}

} // namespace polyloom
