#include "polyloom/Dispatch/Dispatcher.h"

#include "Guard.h"
#include "Preconditions.h"
#include "ShortLoops.h"
#include "Verify.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Emit/FloatControl.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Emit/ParallelRegion.h"
#include "polyloom/Model/Groups.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

static bool computesWithFloats(const Scop &S) {
  return any_of(S.Statements, [](const Statement &Stmt) {
    return any_of(Stmt.Nodes, [&](const Node &N) {
      return N.K == Node::Op &&
             (N.Ty->isFPOrFPVectorTy() || any_of(N.Operands, [&](unsigned X) {
                return Stmt.Nodes[X].Ty->isFPOrFPVectorTy();
              }));
    });
  });
}

namespace {

/// Writes the function of a Dispatcher.
class DispatchEmitter {
public:
  DispatchEmitter(const Scop &S, Dispatcher &D, const Twine &Name,
                  const Options &Opts)
      : S(S), D(D), Opts(Opts), Parent(*D.Where.Exit->getParent()),
        Name(Name.str()),
        Body(Parent, Name, Type::getInt32Ty(Parent.getContext()), S.Loc) {}

  /// \p List has only new variants.
  void emit(ArrayRef<Variant> List, const std::optional<Trials> &Timed);

private:
  void checkTraps();
  void tryVariant(const Variant &Each, int64_t Number, Checks &Exits);
  Value *runOnGpu(const GpuHost &Host, Checks &Exits);
  void storeResults(Values &Of, Memory &Mem);
  void runSerially(const Variant &Each, Values &In, Memory &Mem,
                   const Memory &Outer, const Bindings &From);
  void runWider(const Variant &Each, const Memory &Mem);
  Value *runOnCpu(const Variant &Each, Value *Threads, Checks &Exits);

  const Scop &S;
  Dispatcher &D;
  const Options &Opts;
  Function &Parent;
  std::string Name;
  Outline Body;
  CodeBuilder &B = Body.builder();
  Values V{S, B, Body.bindings()};
  Guard G{V, Opts};
  Preconditions When{V, G, Opts};
  SmallVector<Value *> Outputs, Timer;
  Value *Snapshot = nullptr, *SnapshotOutput = nullptr;
  bool MayTrap = computesWithFloats(S);
};

} // namespace

/// Idle lanes and speculated operations raise exceptions that the source does
/// not, and one that it does raise would find other results half done.
void DispatchEmitter::checkTraps() {
  if (std::exchange(MayTrap, false))
    G.require(trapsAreMasked(B), "floating-point exceptions trap");
}

Value *DispatchEmitter::runOnGpu(const GpuHost &Host, Checks &Exits) {
  SmallVector<Value *> Arguments;
  for (Value *LiveIn : Host.LiveIns)
    Arguments.push_back(V.imported(LiveIn));
  for (unsigned Id : Host.Surveyed)
    Arguments.push_back(V.invariant(Id));
  for (unsigned Id : Host.Measured) {
    auto [First, Count] = G.bytesOf(Id);
    Arguments.append({First, Count});
  }
  Arguments.append(Outputs);
  Value *Failed = B.CreateCall(Host.Body.get(), Arguments);
  for (auto [Index, Reason] : enumerate(Host.Reasons))
    Exits.require(B.CreateICmpNE(Failed, B.getInt32(Index + 1)), Reason);
  D.GpuReasons = Exits.reasons();
  D.Callees.push_back(Host.Body.get());
  D.UsesHeap = D.WritesGlobals = true;
  return ConstantInt::getSigned(B.getInt32Ty(), Dispatcher::OnGpu);
}

void DispatchEmitter::storeResults(Values &Of, Memory &Mem) {
  Of.locate(S.Loc);
  for (auto [Out, Address] : zip_equal(D.Where.LiveOuts, Outputs)) {
    Type *Ty = Out.first->getType();
    Value *Last = Of.B.CreateLoad(Mem.storedType({Out.second, {}, Ty}),
                                  Mem.slotOf(Out.second));
    Of.B.CreateStore(Of.B.CreateTrunc(Last, Ty),
                     &Of == &V ? Address : Of.imported(Address));
  }
}

/// Runs \p Each on \p In and \p Mem, or else a copy for the size of its groups.
/// That takes the dispatcher's values and \p Outer through \p From.
void DispatchEmitter::runSerially(const Variant &Each, Values &In, Memory &Mem,
                                  const Memory &Outer, const Bindings &From) {
  auto Run = [&](Values &Of, Memory &Own) {
    emitLoops(Of, Own, *Each.Loops);
    storeResults(Of, Own);
  };
  std::optional<Groups> Grouped = groupsOf(S);
  std::function<void(ArrayRef<int64_t>)> Choose = [&](ArrayRef<int64_t> Sizes) {
    if (!Grouped || Sizes.empty())
      return Run(In, Mem);
    In.B.branch(
        In.B.CreateICmpEQ(In.number(Grouped->Size), In.B.index(Sizes[0])),
        [&] {
          Values Fixed(V, In.B, From);
          Fixed.fix(Grouped->Size, Sizes[0]);
          Memory Own(Fixed, Outer, In.B.index(0));
          Fixed.computeInvariantsHere();
          Run(Fixed, Own);
        },
        [&] { Choose(Sizes.drop_front()); });
  };
  Choose(GroupSizes);
}

/// Runs the serial variant \p Each in a function for its instruction set.
void DispatchEmitter::runWider(const Variant &Each, const Memory &Mem) {
  Outline Wide(Parent, Name + "." + nameOf(Each.When.Needs), B.getVoidTy(),
               S.Loc);
  Values Inner(V, Wide.builder(), Wide.bindings());
  Inner.locate(S.Loc);
  Memory Own(Inner, Mem, B.index(0));
  Inner.computeInvariantsHere();
  Inner.B.NoWrap = true;
  runSerially(Each, Inner, Own, Mem, Wide.bindings());
  Inner.B.CreateRetVoid();
  widen(Inner.B.function(), Each.When.Needs);
  SmallVector<Value *> Arguments;
  D.Callees.push_back(Wide.finish(Arguments));
  B.CreateCall(D.Callees.back(), Arguments);
}

Value *DispatchEmitter::runOnCpu(const Variant &Each, Value *Count,
                                 Checks &Exits) {
  Memory Mem(V, *Each.Loops);
  Mem.allocate(Exits, Opts.MaxScratch, Count);
  D.UsesHeap |= Mem.usesHeap();
  SaveAndRestore Bounded(B.NoWrap, true);
  Value *Outcome = B.getInt32(Dispatcher::Serially);
  if (Each.K == Variant::Team) {
    ParallelRegion Region = emitRegion(V, Mem, *Each.Loops, Each.When.Needs,
                                       Count, Parent, Name, Opts);
    D.Callees.append({Region.Worker, Region.Entry});
    D.WritesGlobals = true;
    Outcome = B.CreateSelect(
        Region.Forked,
        ConstantInt::getSigned(B.getInt32Ty(), Dispatcher::OnThreads), Outcome);
    storeResults(V, Mem);
  } else if (Each.When.Needs == InstructionSet::Own) {
    Bindings Same;
    Same.Location = Body.bindings().Location;
    runSerially(Each, V, Mem, Mem, Same);
  } else {
    runWider(Each, Mem);
  }
  Mem.release();
  return Outcome;
}

/// Runs \p Each and returns from the function, unless one of \p Exits fails.
void DispatchEmitter::tryVariant(const Variant &Each, int64_t Number,
                                 Checks &Exits) {
  // The GPU's runtime looks for traps itself, and tells the user of them.
  if (Each.K != Variant::Gpu)
    checkTraps();
  V.computeInvariantsHere();
  Value *Count = When.check(Each, Number, Exits);
  Value *Outcome = Each.K == Variant::Gpu ? runOnGpu(*Each.Host, Exits)
                                          : runOnCpu(Each, Count, Exits);
  if (Snapshot) {
    exchangeSnapshot(B, Snapshot);
    B.CreateStore(Snapshot, SnapshotOutput);
  }
  B.CreateRet(Outcome);
}

void DispatchEmitter::emit(ArrayRef<Variant> List,
                           const std::optional<Trials> &Timed) {
  V.locate(S.Loc);
  for (size_t Left = D.Where.LiveOuts.size(); Left; --Left)
    Outputs.push_back(Body.extraParameter());
  if (Timed)
    Timer = {Body.extraParameter(), Body.extraParameter(),
             Body.extraParameter()};
  if (Opts.Verify)
    SnapshotOutput = Body.extraParameter();
  bool HasGpu = List[0].K == Variant::Gpu;
  Value *GpuFailure = HasGpu && Opts.Profile ? Body.extraParameter() : nullptr;

  SmallVector<SizeTest, 3> Entry = When.entryTests(List, Timed);
  bool Inline = !Entry.empty() && stageOf(S, Entry) == 0;

  if (!HasGpu)
    checkTraps();
  When.requireInstructions(List);
  G.emit(Inline ? ArrayRef<SizeTest>() : Entry, [&](unsigned Stage) {
    if (Timed && Stage == choosingStage(S, List, *Timed))
      When.chooseByTiming(D, List, *Timed, Timer);
  });
  if (Opts.Verify) {
    Snapshot = takeSnapshot(V, G, Parent);
    G.BeforeReturn = [&] { release(B, Snapshot); };
  }
  for (auto [Index, Each] : enumerate(drop_end(List))) {
    BasicBlock *Next = B.newBlock("next");
    Checks Exits(G, Next);
    tryVariant(Each, int64_t(Index) + 1, Exits);
    B.SetInsertPoint(Next);
    if (GpuFailure && Each.K == Variant::Gpu)
      B.CreateStore(Exits.failure(), GpuFailure);
  }
  tryVariant(List.back(), int64_t(List.size()), G);

  if (List.back().K != Variant::Gpu)
    D.Reasons = G.reasons();
  D.UsesHeap |= needsRowCheck(S);
  D.WritesGlobals |= Opts.Profile || Opts.Verify;
  D.Body = Body.finish(D.LiveIns);
  if (Inline)
    D.IsLarge = outlineTest(
        S, Parent, [&](Values &Sizes) { return emitSizeTest(Sizes, Entry); });
}

Dispatcher emitDispatcher(const Scop &S, const Placement &Where,
                          ArrayRef<Variant> Variants,
                          const std::optional<Trials> &Timed, StringRef Name,
                          const Options &Opts) {
  Dispatcher D{Where, S.Loc};
  D.Arrays = describeArrays(S);
  for (const Variant &Each : Variants)
    if (Each.K == Variant::Short)
      D.IsShort = outlineShortTest(S, Where, Each.When.Inner);
  DispatchEmitter(S, D, Name + ".polyloom", Opts)
      .emit(Variants.take_while(std::mem_fn(&Variant::isNew)), Timed);
  return D;
}

} // namespace polyloom
