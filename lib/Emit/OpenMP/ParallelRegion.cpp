#include "polyloom/Emit/ParallelRegion.h"

#include "Team.h"
#include "polyloom/Emit/FloatControl.h"
#include "polyloom/Emit/Heap.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Emit/SizeTest.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

namespace {
/// The 32-bit words that all nests of a program share.
enum Counter {
  /// The calls that want a team right now.
  Callers,
  /// How many more calls get none, because two wanted one at a time.
  Penalty,
  /// The work seen so far, in multiples of the least that pays for a team.
  Seen,
  /// The process that has had a team, if any has.
  Process
};
} // namespace

/// Work is counted in multiples of the least that pays for a team, which takes
/// about so many nanoseconds.
constexpr int64_t WorkNanoseconds = 65000;
/// The work that pays for starting the threads.
constexpr int64_t StartUpWork = 40;
/// A system may keep the threads of a young process on one core, where they
/// wait for each other for up to 20 ms. So the process must have some work
/// behind it, or else the nest must be large enough to make up for that.
constexpr int64_t SettledWork = 1100, LargeWork = 700;
/// What Seen is set to once the threads have started.
constexpr int64_t Started = 1 << 20;
constexpr unsigned PenaltyCalls = 64;

static Value *counter(CodeBuilder &B, Counter Which) {
  const char *Name = "__polyloom_teams";
  Module &M = B.module();
  Type *Ty = ArrayType::get(B.getInt32Ty(), 4);
  GlobalVariable *Words = M.getNamedGlobal(Name);
  if (!Words) {
    Words = new GlobalVariable(M, Ty, false, GlobalValue::LinkOnceODRLinkage,
                               Constant::getNullValue(Ty), Name);
    Words->setComdat(M.getOrInsertComdat(Name));
  }
  return B.CreateConstGEP1_64(B.getInt32Ty(), Words, Which);
}

static Value *peek(CodeBuilder &B, Value *Word) {
  LoadInst *Load = B.CreateLoad(B.getInt32Ty(), Word);
  Load->setAtomic(AtomicOrdering::Monotonic);
  return Load;
}

static void poke(CodeBuilder &B, Value *Word, Value *New) {
  B.CreateStore(New, Word)->setAtomic(AtomicOrdering::Monotonic);
}

/// The processor time that the process has had, as work.
static Value *workBehind(CodeBuilder &B) {
  constexpr unsigned ProcessClock = 2;
  Type *Long = B.getIntPtrTy(B.module().getDataLayout());
  Value *Seconds = B.slot(Long, 2),
        *Nanoseconds = B.CreateConstGEP1_64(Long, Seconds, 1);
  for (Value *Field : {Seconds, Nanoseconds})
    B.CreateStore(Constant::getNullValue(Long), Field);
  keepingErrno(B, [&] {
    B.CreateCall(B.module().getOrInsertFunction("clock_gettime", B.getInt32Ty(),
                                                B.getInt32Ty(), B.getPtrTy()),
                 {B.getInt32(ProcessClock), Seconds})
        ->setDoesNotThrow();
  });
  auto Read = [&](Value *Field) {
    return B.CreateSExt(B.CreateLoad(Long, Field), B.getInt64Ty());
  };
  Value *Whole = B.times(Read(Seconds), 1000000000);
  return B.floorDiv(B.plus(Whole, Read(Nanoseconds)), WorkNanoseconds);
}

/// Whether threads have started, or should for a nest of this much \p Work. A
/// program that ends soon is better off without.
static Value *mayStart(CodeBuilder &B, Value *Work) {
  Value *Before = B.CreateZExt(peek(B, counter(B, Seen)), B.getInt64Ty());
  return B.chooseValue(
      B.atMost(B.index(Started), Before), [&] { return B.getTrue(); },
      [&] {
        Value *Now = B.least(B.plus(Before, Work), B.index(StartUpWork));
        Value *Starts = B.chooseValue(
            B.atMost(B.index(StartUpWork), Now),
            [&] {
              return B.either(B.atMost(B.index(LargeWork), Work),
                              B.atMost(B.index(SettledWork), workBehind(B)));
            },
            [&] { return B.getFalse(); });
        poke(B, counter(B, Seen),
             B.CreateTrunc(B.pick(Starts, B.index(Started), Now),
                           B.getInt32Ty()));
        return Starts;
      });
}

/// Whether a parent of this process has had a team. libgomp would wait for the
/// threads of that, which a fork leaves behind.
static Value *isForked(CodeBuilder &B) {
  CallInst *Own =
      B.CreateCall(B.module().getOrInsertFunction("getpid", B.getInt32Ty()));
  Own->setDoesNotThrow();
  Value *Before = peek(B, counter(B, Process));
  Value *First = B.pick(B.CreateIsNull(Before), Own, Before);
  poke(B, counter(B, Process), First);
  return B.CreateICmpNE(First, Own);
}

Value *countThreads(Values &V, const Plan &P, const Options &Opts) {
  CodeBuilder &B = V.B;
  OpenMPRuntime Calls(B, Opts);
  auto One = [&] { return B.index(1); };
  auto Available = [&] {
    Value *Busy = B.CreateIsNotNull(Calls.ask("omp_in_parallel"));
    if (Calls.isGnu())
      Busy = B.either(Busy, isForked(B));
    return B.chooseValue(Busy, One, [&] {
      return Opts.NumThreads ? B.getInt64(Opts.NumThreads)
                             : B.most(Calls.ask("omp_get_max_threads"), One());
    });
  };
  if (P.Sizes.Extents.empty())
    return Available();
  auto Multiple = [&](const SizeTest &Test) {
    return B.floorDiv(emitVolume(V, Test),
                      std::max<int64_t>(Test.LeastVolume, 1));
  };
  Value *Useful = Multiple(P.team()->PerThread);
  return B.chooseValue(B.atMost(Useful, One()), One, [&] {
    return B.chooseValue(
        mayStart(B, Multiple(P.Sizes)),
        [&] { return B.least(Available(), Useful); }, One);
  });
}

/// Runs \p Together if no other thread of the program wants a team, or has
/// lately, and otherwise \p Alone. Returns whether it was the first.
static Value *takingTurns(CodeBuilder &B, Value *Count,
                          CodeBuilder::Body Together, CodeBuilder::Body Alone) {
  auto Change = [&](AtomicRMWInst::BinOp How) {
    return B.CreateAtomicRMW(How, counter(B, Callers), B.getInt32(1), Align(4),
                             AtomicOrdering::Monotonic);
  };
  Value *Wants = B.CreateICmpSGT(Count, B.index(1));
  Value *May = B.chooseValue(
      Wants,
      [&] {
        Value *Crowded = B.CreateIsNotNull(Change(AtomicRMWInst::Add));
        Value *Old = peek(B, counter(B, Penalty));
        Value *Less =
            B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Old, B.getInt32(1));
        poke(B, counter(B, Penalty),
             B.CreateSelect(Crowded, B.getInt32(PenaltyCalls), Less));
        return B.both(B.CreateNot(Crowded), B.CreateIsNull(Old));
      },
      [&] { return B.getFalse(); });
  B.branch(May, Together, Alone);
  B.branch(Wants, [&] { Change(AtomicRMWInst::Sub); });
  return May;
}

/// What the runtime calls on each thread. The context has the arguments of
/// \p Worker, the caller's control state, and last a place for errno.
static Function *emitEntry(Function &Worker, StructType *Context,
                           Function &Parent, const Twine &Name,
                           const DebugLoc &Loc, const Options &Opts) {
  Outline Entry(Parent, Name, Type::getVoidTy(Parent.getContext()), Loc);
  CodeBuilder &B = Entry.builder();
  OpenMPRuntime Calls(B, Opts);
  for (unsigned Index = 0; Index < Calls.entryParameters(); ++Index)
    Entry.extraParameter();
  Value *Fields = Entry.extraParameter();
  unsigned Last = Context->getNumElements() - 1;
  SmallVector<Value *> Arguments;
  for (unsigned Index = 0; Index < Last; ++Index)
    Arguments.push_back(
        B.CreateLoad(Context->getElementType(Index),
                     B.CreateStructGEP(Context, Fields, Index)));
  Value *Own = getFloatControl(B);
  setFloatControl(B, Arguments.pop_back_val());
  auto [Thread, Count] = Calls.seat();
  Arguments.append({Thread, Count});
  keepingErrno(B, [&] {
    setErrno(B, B.getInt32(0));
    B.CreateCall(&Worker, Arguments);
    Value *Error = getErrno(B);
    B.branch(B.CreateIsNotNull(Error),
             [&] { poke(B, B.CreateStructGEP(Context, Fields, Last), Error); });
  });
  setFloatControl(B, Own);
  B.CreateRetVoid();
  SmallVector<Value *> None;
  return Entry.finish(None);
}

ParallelRegion emitRegion(Values &V, const Memory &Mem, const Ast &Code,
                          Value *Count, Function &Parent, const Twine &Name,
                          const Options &Opts) {
  CodeBuilder &B = V.B;
  Outline Body(Parent, Name + ".worker", B.getVoidTy(), V.S.Loc);
  Values Inner(V, Body.builder(), Body.bindings());
  Value *Thread = Body.extraParameter(B.getInt64Ty());
  Team Workers(Inner.B, Opts, Thread, Body.extraParameter(B.getInt64Ty()));
  Inner.locate(V.S.Loc);
  Memory Own(Inner, Mem, Thread);
  Inner.computeInvariantsHere();
  Inner.B.NoWrap = true;
  emitLoops(Inner, Own, Code, &Workers);
  Inner.B.CreateRetVoid();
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
    OpenMPRuntime(B, Opts).fork(Entry, Context, Count);
    Value *Error = peek(B, B.CreateStructGEP(Ty, Context, Fields.size() - 1));
    B.branch(B.CreateIsNotNull(Error), [&] { setErrno(B, Error); });
  };
  Value *Forked = takingTurns(B, Count, Together, [&] {
    Arguments.append({B.index(0), B.index(1)});
    B.CreateCall(Worker, Arguments);
  });
  return {Worker, Entry, Forked};
}

} // namespace polyloom
