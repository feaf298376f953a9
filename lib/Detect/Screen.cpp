#include "Screen.h"

#include "Allocations.h"
#include "Calls.h"
#include "Routines.h"

#include "polyloom/Support/Versions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace polyloom {

/// A direct call that returns, and that may be moved and repeated.
static const CallInst *asPlainCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || isInlinedCall(I) || !Call->getCalledFunction() ||
      Call->isConvergent() || Call->cannotDuplicate() ||
      Call->hasOperandBundles() || Call->isMustTailCall() || Call->mayThrow() ||
      Call->getType()->isVoidTy())
    return nullptr;
  return Call;
}

bool maySetErrno(const Instruction &I) {
  const CallInst *Call = asPlainCall(I);
  return Call && Call->willReturn() && !Call->doesNotAccessMemory() &&
         Call->onlyWritesMemory() && writesOnlyErrno(*Call);
}

bool isAnnotation(const Instruction &I) {
  return isa<AssumeInst, NoAliasScopeDeclInst>(I) || I.isLifetimeStartOrEnd() ||
         I.isDebugOrPseudoInst() || isInlinedCall(I);
}

bool isPureCall(const Instruction &I) {
  const CallInst *Call = asPlainCall(I);
  if (!Call || any_of(Call->args(), [](const Use &U) {
        return U->getType()->isMetadataTy() || U->getType()->isTokenTy();
      }))
    return false;
  // Complex arithmetic falls back on these, which carry no attributes.
  // Their names are reserved, and TargetLibraryInfo does not list them.
  return (Call->doesNotAccessMemory() && Call->willReturn()) ||
         is_contained({"__muldc3", "__mulsc3", "__divdc3", "__divsc3"},
                      Call->getCalledFunction()->getName());
}

bool isFailureBlock(const BasicBlock *Start) {
  constexpr size_t MaxBlocks = 32;
  SmallSetVector<const BasicBlock *, 8> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next != Seen.size(); ++Next) {
    const Instruction *Last = Seen[Next]->getTerminator();
    if (isa<ReturnInst>(Last) || Next == MaxBlocks)
      return false;
    if (const auto *Invoke = dyn_cast<InvokeInst>(Last))
      Seen.insert(Invoke->getNormalDest());
    else
      insertAll(Seen, successors(Last));
  }
  return true;
}

static bool usesX87(const Instruction &I) {
  auto IsX87 = [&](Type *Ty) {
    if (Ty->isX86_FP80Ty())
      return true;
    if (!Ty->isFPOrFPVectorTy() ||
        tripleOf(*I.getModule()).getArch() != Triple::x86)
      return false;
    return !I.getFunction()
                ->getFnAttribute("target-features")
                .getValueAsString()
                .contains("+sse2");
  };
  return IsX87(I.getType()) || any_of(I.operands(), [&](const Use &U) {
           return IsX87(U->getType());
         });
}

static std::optional<Refusal> screenCall(const CallBase &Call) {
  const DebugLoc &Loc = Call.getDebugLoc();
  if (Call.isInlineAsm())
    return Refusal{Refusal::InlineAssembly, Loc};
  if (Call.isStrictFP())
    return Refusal{Refusal::StrictFloatingPoint, Loc};
  if (isAnnotation(Call) || isPureCall(Call) || maySetErrno(Call) ||
      isa<MemSetInst, MemCpyInst>(Call))
    return std::nullopt;
  const Function *Callee = Call.getCalledFunction();
  if (Callee && Callee->isIntrinsic())
    return Refusal{
        Refusal::UnsupportedInstruction, Loc,
        "a call of '" +
            Callee->getName().split('.').second.split('.').first.str() + "'"};
  bool MayInline = Callee && !Callee->isDeclarationForLinker() &&
                   !Callee->isInterposable() && !Callee->isVarArg() &&
                   !Call.isNoInline() && Callee->doesNotRecurse();
  return Refusal{MayInline ? Refusal::UninlinedCall : Refusal::OpaqueCall, Loc,
                 calleeOf(Call)};
}

std::optional<Refusal> screen(const Instruction &I) {
  const DebugLoc &Loc = I.getDebugLoc();
  if (I.isVolatile())
    return Refusal{Refusal::VolatileAccess, Loc};
  if (I.isAtomic())
    return Refusal{Refusal::AtomicAccess, Loc};
  if (usesX87(I))
    return Refusal{Refusal::X87Arithmetic, Loc};
  if (I.getType()->isScalableTy() ||
      (I.getType()->isPointerTy() && I.getType()->getPointerAddressSpace()))
    return Refusal{Refusal::UnsupportedInstruction, Loc,
                   "a scalable vector or a pointer into another address space"};
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return screenCall(*Call);
  if (isa<LoadInst, StoreInst>(I)) {
    Type *Ty = accessedType(I);
    if (Ty->isSingleValueType() && !Ty->isScalableTy() &&
        !Ty->isTargetExtTy() && !Ty->isX86_AMXTy() &&
        !getLoadStorePointerOperand(&I)->getType()->getPointerAddressSpace() &&
        I.getDataLayout().typeSizeEqualsStoreSize(Ty))
      return std::nullopt;
    std::string Name;
    raw_string_ostream(Name) << *Ty;
    return Refusal{Refusal::UnsupportedType, Loc, "'" + Name + "'"};
  }
  if (isa<IndirectBrInst>(I))
    return Refusal{Refusal::IrregularControlFlow, Loc, "a computed goto"};
  if (isa<BranchInst, SwitchInst, PHINode, BinaryOperator, UnaryOperator,
          CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst,
          ExtractValueInst, InsertValueInst, ExtractElementInst,
          InsertElementInst, ShuffleVectorInst>(I))
    return std::nullopt;
  return Refusal{Refusal::UnsupportedInstruction, Loc,
                 isa<AllocaInst>(I) ? "a variable-length local array"
                                    : std::string("the operation '") +
                                          I.getOpcodeName() + "'"};
}

/// A wish not to unroll is not among them: -O1 and -fno-unroll-loops put it on
/// every loop.
static std::optional<Refusal> screenPragmas(const Loop &L) {
  auto Flag = [&](StringRef Name) {
    return getOptionalBoolLoopAttribute(&L, Name);
  };
  std::optional<int> Width =
      getOptionalIntLoopAttribute(&L, "llvm.loop.vectorize.width");
  const std::pair<bool, const char *> Wishes[] = {
      {Flag("llvm.loop.vectorize.enable") == false || Width == 1,
       "vectorization"},
      {getOptionalIntLoopAttribute(&L, "llvm.loop.interleave.count") == 1,
       "interleaving"},
      {Flag("llvm.loop.distribute.enable") == false, "distribution"},
      {Flag("llvm.loop.unroll_and_jam.disable") == true, "jamming"},
      {Flag("llvm.loop.pipeline.disable") == true, "pipelining"}};
  for (auto [Disabled, What] : Wishes)
    if (Disabled)
      return Refusal{Refusal::DisabledByPragma, locationOf(L), What};

  if (Flag("llvm.loop.vectorize.enable") == true || Width > 1)
    for (const PHINode &Phi : L.getHeader()->phis())
      if (Phi.getType()->isFPOrFPVectorTy())
        return Refusal{Refusal::ForcedReduction, locationOf(L)};
  return std::nullopt;
}

std::optional<Refusal> screen(const Loop &L, bool WithEffects) {
  SmallVector<const Instruction *> Managing;
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB)
      if (WithEffects && managesMemory(I))
        Managing.push_back(&I);
      else if (std::optional<Refusal> Why = screen(I);
               Why &&
               !(WithEffects && isOrderedCall(I) && liesBetweenLoops(I, L)))
        return Why;
  if (!Managing.empty()) {
    DenseSet<const Instruction *> Private = privateAllocationsOf(L);
    for (const Instruction *I : Managing)
      if (!Private.contains(I))
        return screen(*I);
  }
  for (const Loop *Inner : L.getLoopsInPreorder())
    if (std::optional<Refusal> Why = screenPragmas(*Inner))
      return Why;
  return std::nullopt;
}

} // namespace polyloom
