#include "Calls.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Names.h"
#include "polyloom/Support/Versions.h"

#include "Accesses.h"
#include "Allocations.h"
#include "Callees.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polyloom {

/// Whether \p F could run for ever only in a loop that the language requires to
/// end. LLVM does not infer willreturn from that.
static bool mustEnd(const Function &F) {
  if (!F.hasExactDefinition() ||
      any_of(instructions(F), [](const Instruction &I) {
        return I.isVolatile() || I.isAtomic() ||
               (I.mayHaveSideEffects() && !isa<StoreInst, MemIntrinsic>(I) &&
                !I.isLifetimeStartOrEnd());
      }))
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return F.mustProgress() || all_of(BackEdges, [](auto Edge) {
           MDNode *Id =
               Edge.first->getTerminator()->getMetadata(LLVMContext::MD_loop);
           return Id && findOptionMDForLoopID(Id, "llvm.loop.mustprogress");
         });
}

std::string calleeOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return "a function through a pointer";
  // In C++ the parameters tell overloads apart.
  Language Source = languageOf(*Callee->getParent());
  return "'" +
         (Source == Language::C
              ? demangle(Callee->getName())
              : sourceName(Callee->getName(), Source == Language::Fortran)) +
         "'";
}

bool isOrderedCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  bool IsAssumed = Call && hasAssumedCallees(*Call);
  if (!Call || !(IsAssumed || Call->getCalledFunction()) ||
      isa<IntrinsicInst>(Call) || Call->mayThrow() || Call->isConvergent() ||
      Call->cannotDuplicate() || Call->hasOperandBundles() ||
      Call->isMustTailCall() || Call->isStrictFP() ||
      isModSet(Call->getMemoryEffects().getModRef(IRMemLocation::Other)) ||
      Call->returnDoesNotAlias() || isAnnotation(I) || isPureCall(I) ||
      maySetErrno(I) || managesMemory(I))
    return false;
  auto IsPlain = [](const Type *Ty) {
    return Ty->isIntOrPtrTy() || Ty->isFloatTy() || Ty->isDoubleTy();
  };
  return (IsAssumed || Call->willReturn() ||
          mustEnd(*Call->getCalledFunction())) &&
         (I.getType()->isVoidTy() || IsPlain(I.getType())) &&
         all_of(Call->args(), [&](const Use &U) {
           return IsPlain(U->getType()) &&
                  !Call->isPassPointeeByValueArgument(U.getOperandNo());
         });
}

bool liesBetweenLoops(const Instruction &I, const Loop &L) {
  for (const Loop *Inner : L)
    if (Inner->contains(&I))
      return liesBetweenLoops(I, *Inner);
  return !L.isInnermost();
}

/// Whether \p U may touch errno, which is no member of the program's
/// structures.
static bool mayBeErrno(const Accesses::Use &U) {
  MDNode *Tag = U.I->getMetadata(LLVMContext::MD_tbaa);
  bool IsMember = Tag && Tag->getOperand(0) != Tag->getOperand(1);
  return !IsMember &&
         (U.Model.Ty->isIntegerTy(32) || U.Model.Ty->isIntegerTy(8));
}

/// The arrays that \p Call may read while the nest writes them.
static SmallVector<unsigned>
arraysSeenBy(const CallBase &Call, const Scop &S, const Region &R,
             const Accesses &Memory, BatchAAResults &AA, const Refusal &Why) {
  SmallVector<unsigned> Seen;
  for (const Accesses::Use &U : Memory.all()) {
    if (S.Arrays[U.Model.ArrayId].K == Array::Temporary)
      continue;
    // Types and scopes say too little across iterations.
    MemoryLocation Place = MemoryLocation::getBeforeOrAfter(U.Pointer);
    MemoryEffects Effects = Call.getMemoryEffects();
    ModRefInfo How = Effects.getModRef(IRMemLocation::Other);
    for (const Use &Argument : Call.args())
      if (Argument->getType()->isPointerTy() &&
          AA.alias(MemoryLocation::getBeforeOrAfter(Argument), Place) !=
              AliasResult::NoAlias)
        How |= Effects.getModRef(IRMemLocation::ArgMem) &
               AA.getArgModRefInfo(&Call, Argument.getOperandNo());
    if (mayBeErrno(U))
      How |= Effects.getModRef(ErrnoLocation) & ModRefInfo::Mod;
    if (isNoModRef(How) || (!isModSet(How) && !U.Writes))
      continue;
    if (isModSet(How) || !isa<StoreInst>(U.I) ||
        S.Arrays[U.Model.ArrayId].Indirect ||
        R.loopOf(U.I->getParent()) != R.loopOf(Call.getParent()) ||
        // A cell that stays the same may be kept in a register.
        !(iteratorsOf(U.Model, U.Domain.tuple_dim()) >>
          (U.Domain.tuple_dim() - 1)))
      throw Refusal(Why);
    Seen.push_back(U.Model.ArrayId);
  }
  return Seen;
}

void orderCalls(Scop &S, const Region &R, const Accesses &Memory,
                BatchAAResults &AA, const Options &Opts) {
  SmallVector<unsigned> Seen;
  for (const Instruction *I : R.instructions()) {
    if (!isOrderedCall(*I))
      continue;
    const auto &Call = cast<CallBase>(*I);
    Refusal Why{Refusal::OpaqueCall, I->getDebugLoc(), calleeOf(Call)};
    // It must run once, and on the program's own thread.
    if (Opts.Parallel || Opts.offloads() ||
        (Opts.Verify && Call.mayWriteToMemory()))
      throw Why;
    Seen.append(arraysSeenBy(Call, S, R, Memory, AA, Why));
    S.OrdersErrno = true;
  }
  for (Statement &Stmt : S.Statements) {
    Node &Result = Stmt.Nodes[Stmt.Value];
    Stmt.Ordered = is_contained(Seen, Stmt.Write.ArrayId) ||
                   (Result.Operation && isOrderedCall(*Result.Operation));
    // A call without a result gives a truth that nothing reads.
    if (Result.Ty->isVoidTy())
      Result.Ty = Stmt.Write.Ty = S.Arrays[Stmt.Write.ArrayId].Ty =
          Type::getInt1Ty(Result.Ty->getContext());
  }
}

} // namespace polyloom
