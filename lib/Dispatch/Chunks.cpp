#include "Chunks.h"

#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/Worksharing.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// The positions of the arguments of the runtime's functions.
enum : unsigned { InitSource = 0, InitLow = 3, InitHigh = 4, InitStep = 5 };
enum : unsigned { NextIsLast = 2, NextLow = 3, NextHigh = 4 };
/// The Ints of a Claim in Claims.c.
constexpr unsigned ClaimInts = 6;

static bool asksForChunk(const Value &V) {
  return isa<CallInst>(V) && callsRuntime(V, "__kmpc_dispatch_next_") &&
         cast<CallInst>(V).arg_size() > NextHigh && V.getType()->isIntegerTy();
}

/// The request for a chunk in \p L, unless the runtime or the loop needs to
/// know where one ends: for `ordered`, for `cancel`, or to tell the last.
static CallInst *requestIn(const Loop &L, const LoopInfo &LI) {
  CallInst *Request = nullptr;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (asksForChunk(I) && LI.getLoopFor(BB) == &L && !Request)
        Request = cast<CallInst>(&I);
      else if (callsRuntime(I, "__kmpc_"))
        return nullptr;
  if (!Request || !isChunkBound(*Request->getArgOperand(NextLow)) ||
      !isChunkBound(*Request->getArgOperand(NextHigh)) ||
      any_of(Request->getArgOperand(NextIsLast)->users(), [&](User *U) {
        return isa<LoadInst>(U) && L.contains(cast<LoadInst>(U));
      }))
    return nullptr;
  return Request;
}

/// The call that has begun the loop of \p Request, if that counts by one.
static CallInst *beginningOf(CallInst &Request, const DominatorTree &DT) {
  for (auto *At = DT.getNode(Request.getParent()); At; At = At->getIDom())
    for (Instruction &I : reverse(*At->getBlock())) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !callsRuntime(I, "__kmpc_dispatch_init_") ||
          !DT.dominates(Call, &Request) || Call->arg_size() <= InitStep)
        continue;
      auto *Step = dyn_cast<ConstantInt>(Call->getArgOperand(InitStep));
      return Step && Step->isOne() &&
                     !Call->getOperandBundle(LLVMContext::OB_funclet)
                 ? Call
                 : nullptr;
    }
  return nullptr;
}

/// Has \p Write put code before \p I.
static void insertBefore(Instruction &I,
                         function_ref<void(CodeBuilder &)> Write) {
  BasicBlock *Head = I.getParent(), *Tail = Head->splitBasicBlock(&I);
  Head->getTerminator()->eraseFromParent();
  CodeBuilder B(Head);
  B.SetCurrentDebugLocation(I.getDebugLoc());
  Write(B);
  B.CreateBr(Tail);
}

static Value *iterationsOf(CodeBuilder &B, Value *Low, Value *High) {
  return B.plus(B.CreateZExt(B.CreateSub(High, Low), B.getInt64Ty()), 1);
}

static void beginClaims(CallInst &Init, Value *Claim) {
  insertBefore(Init, [&](CodeBuilder &B) {
    Value *Source = Init.getArgOperand(InitSource);
    Value *Threads = B.CreateCall(
        B.module().getOrInsertFunction("__kmpc_bound_num_threads",
                                       B.getInt32Ty(), Source->getType()),
        Source);
    callEmbedded(B, "beginClaims",
                 {Claim, B.CreateSExt(Threads, B.getInt64Ty()),
                  iterationsOf(B, Init.getArgOperand(InitLow),
                               Init.getArgOperand(InitHigh))});
  });
}

/// Replaces \p Request by as many as make a run. Its ends have the type \p Ty.
static void claimRun(CallInst &Request, Value *Claim, Type *Ty) {
  Value *Low = Request.getArgOperand(NextLow),
        *High = Request.getArgOperand(NextHigh);
  insertBefore(Request, [&](CodeBuilder &B) {
    auto Wants = [&](Value *) {
      return callEmbedded(B, "wantsChunk", B.getInt1Ty(), Claim);
    };
    auto Ask = [&](Value *) {
      B.branch(
          B.CreateIsNotNull(B.Insert(Request.clone())),
          [&] {
            Value *First = B.CreateLoad(Ty, Low);
            callEmbedded(B, "addChunk",
                         {Claim, B.CreateZExt(First, B.getInt64Ty()),
                          iterationsOf(B, First, B.CreateLoad(Ty, High))});
          },
          [&] {
            callEmbedded(B, "addChunk", {Claim, B.index(0), B.index(0)});
          });
    };
    B.loop(B.index(0), Wants, B.index(1), Ask, B.coldProperties());
    Value *Slot = B.slot(B.getInt64Ty());
    Value *Count = callEmbedded(B, "takeRun", B.getInt64Ty(), {Claim, Slot});
    Value *First = B.CreateLoad(B.getInt64Ty(), Slot);
    B.CreateStore(B.CreateTrunc(First, Ty), Low);
    B.CreateStore(B.CreateTrunc(B.plus(B.plus(First, Count), -1), Ty), High);
    Request.replaceAllUsesWith(
        B.CreateZExt(B.CreateIsNotNull(Count), Request.getType()));
  });
  Request.eraseFromParent();
}

void joinChunks(Function &F, ArrayRef<Dispatcher> Installed) {
  if (none_of(instructions(F), asksForChunk))
    return;
  DominatorTree DT(F);
  LoopInfo LI(DT);
  // LLVM may have copied a request. All copies share the slots of their loop.
  MapVector<Value *, MapVector<CallInst *, CallInst *>> Loops;
  for (const Dispatcher &D : Installed) {
    Loop *Around = LI.getLoopFor(D.Where.Entry->getParent());
    if (Around && getBooleanLoopAttribute(Around, BoxLoop))
      Around = Around->getParentLoop();
    CallInst *Request = Around ? requestIn(*Around, LI) : nullptr;
    if (!Request)
      continue;
    Value *Slot = Request->getArgOperand(NextHigh);
    for (User *U : Slot->users())
      if (callsRuntime(*U, "__kmpc_"))
        Loops[Slot][dyn_cast<CallInst>(U)] =
            asksForChunk(*U) ? beginningOf(*cast<CallInst>(U), DT) : nullptr;
  }
  for (auto &Requests : make_second_range(Loops)) {
    if (is_contained(make_second_range(Requests), nullptr))
      continue;
    CodeBuilder B(&F.getEntryBlock());
    Value *Claim = B.slot(B.getInt64Ty(), ClaimInts);
    SmallPtrSet<CallInst *, 2> Begun;
    for (auto [Request, Init] : Requests) {
      if (Begun.insert(Init).second)
        beginClaims(*Init, Claim);
      claimRun(*Request, Claim, Init->getArgOperand(InitLow)->getType());
    }
  }
}

} // namespace polyloom
