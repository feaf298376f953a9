#include "polyloom/Emit/ParallelRegion.h"

#include "Team.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Emit/FloatControl.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Emit/SizeTest.h"

using namespace llvm;

namespace polyloom {

Value *countThreads(Values &V, const Plan &P, const Options &Opts) {
  CodeBuilder &B = V.B;
  Value *Gnu = usesGnuInterface(B, Opts),
        *Requested = B.getInt64(Opts.NumThreads);
  if (P.Sizes.Extents.empty() || P.team()->PerThread.Extents.empty())
    return callEmbedded(B, "countAvailableThreads", B.getInt64Ty(),
                        {Gnu, Requested});
  auto Multiple = [&](const SizeTest &Test) {
    return B.floorDiv(emitVolume(V, Test),
                      std::max<int64_t>(Test.LeastVolume, 1));
  };
  return callEmbedded(
      B, "countUsefulThreads", B.getInt64Ty(),
      {Gnu, Requested, Multiple(P.team()->PerThread), Multiple(P.Sizes)});
}

/// What OpenMP calls on each thread. The context has the arguments of
/// \p Worker, the caller's control state, and last a place for errno.
static Function *emitEntry(Function &Worker, StructType *Context,
                           Function &Parent, const Twine &Name,
                           const DebugLoc &Loc, const Options &Opts) {
  Outline Entry(Parent, Name, Type::getVoidTy(Parent.getContext()), Loc);
  CodeBuilder &B = Entry.builder();
  // LLVM's interface passes the addresses of two thread numbers first.
  if (usesGnuInterface(B, Opts)->isZero()) {
    Entry.extraParameter();
    Entry.extraParameter();
  }
  Value *Fields = Entry.extraParameter();
  unsigned Last = Context->getNumElements() - 1;
  SmallVector<Value *> Arguments;
  for (unsigned Index = 0; Index < Last; ++Index)
    Arguments.push_back(
        B.CreateLoad(Context->getElementType(Index),
                     B.CreateStructGEP(Context, Fields, Index)));
  Value *Own = getFloatControl(B);
  setFloatControl(B, Arguments.pop_back_val());
  Type *Int = B.getInt64Ty();
  Value *Thread = B.slot(Int), *Count = B.slot(Int);
  Value *OwnErrno = callEmbedded(B, "enterTeam", Int,
                                 {usesGnuInterface(B, Opts), Thread, Count});
  Arguments.append({B.CreateLoad(Int, Thread), B.CreateLoad(Int, Count)});
  B.CreateCall(&Worker, Arguments);
  callEmbedded(B, "leaveTeam",
               {B.CreateStructGEP(Context, Fields, Last), OwnErrno});
  setFloatControl(B, Own);
  B.CreateRetVoid();
  SmallVector<Value *> None;
  return Entry.finish(None);
}

ParallelRegion emitRegion(Values &V, const Memory &Mem, const Ast &Code,
                          InstructionSet Set, Value *Count, Function &Parent,
                          const Twine &Name, const Options &Opts) {
  CodeBuilder &B = V.B;
  Outline Body(Parent, Name + ".worker", B.getVoidTy(), V.S.Loc);
  Values Inner(V, Body.builder(), Body.bindings());
  Value *Thread = Body.extraParameter(B.getInt64Ty());
  // Open bits may differ between a vector and the remainder of a loop.
  Team Workers(Inner.B, Opts, Thread, Body.extraParameter(B.getInt64Ty()),
               V.S.hasOpenBits());
  Inner.locate(V.S.Loc);
  Memory Own(Inner, Mem, Thread);
  Inner.computeInvariantsHere();
  Inner.B.NoWrap = true;
  emitLoops(Inner, Own, Code, &Workers);
  Inner.B.CreateRetVoid();
  widen(Inner.B.function(), Set);
  SmallVector<Value *> Arguments;
  Function *Worker = Body.finish(Arguments), *Entry = nullptr;

  auto Together = [&] {
    SmallVector<Value *> Fields = Arguments;
    Fields.append({getFloatControl(B), B.getInt32(0)});
    StructType *Ty = StructType::get(
        B.getContext(),
        SmallVector<Type *>(map_range(Fields, std::mem_fn(&Value::getType))));
    Value *Context = B.slot(Ty);
    for (auto [Index, Field] : enumerate(Fields))
      B.CreateStore(Field, B.CreateStructGEP(Ty, Context, Index));
    Entry = emitEntry(*Worker, Ty, Parent, Name + ".thread", V.S.Loc, Opts);
    Value *Error = B.CreateStructGEP(Ty, Context, Fields.size() - 1);
    callEmbedded(B, "runTeam",
                 {usesGnuInterface(B, Opts), Entry, Context, Error, Count});
  };
  Value *Forked = callEmbedded(B, "takeTurn", B.getInt1Ty(), Count);
  B.branch(Forked, Together, [&] {
    Arguments.append({B.index(0), B.index(1)});
    B.CreateCall(Worker, Arguments);
  });
  callEmbedded(B, "endTurn", Count);
  return {Worker, Entry, Forked};
}

} // namespace polyloom
