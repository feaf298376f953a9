#include "polyloom/Dispatch/Dispatcher.h"

#include "Guard.h"
#include "Probes.h"
#include "ShortLoops.h"
#include "Verify.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Emit/FloatControl.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Emit/ParallelRegion.h"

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

/// The index of \p Wanted in \p Tests, or else their number.
static size_t indexIn(ArrayRef<SizeTest> Tests, const SizeTest &Wanted) {
  auto SameExtent = [](const SizeTest::Extent &A, const SizeTest::Extent &B) {
    return A.Least == B.Least && A.CountsToVolume == B.CountsToVolume &&
           A.Count.plain_is_equal(B.Count);
  };
  return find_if(Tests,
                 [&](const SizeTest &Test) {
                   return Test.LeastVolume == Wanted.LeastVolume &&
                          equal(Test.Extents, Wanted.Extents, SameExtent);
                 }) -
         Tests.begin();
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
  void emit(ArrayRef<Variant> List);

private:
  void checkTraps();
  void tryVariant(const Variant &Each, Checks &Exits);
  Value *checkPrecondition(const Variant &Each, Checks &Exits);
  Value *runOnGpu(const GpuHost &Host, Checks &Exits);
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
  SmallVector<Value *> Outputs;
  Value *Snapshot = nullptr, *SnapshotOutput = nullptr;
  bool MayTrap = computesWithFloats(S);

  /// The different size tests of the variants.
  SmallVector<SizeTest, 3> Tests;
  /// What several preconditions share is found out once, where the first
  /// variant that asks begins. That place dominates all later variants.
  std::map<size_t, Value *> Large, Threads;
  Value *Dense = nullptr;
};

} // namespace

/// Idle lanes and speculated operations raise exceptions that the source does
/// not, and one that it does raise would find other results half done.
void DispatchEmitter::checkTraps() {
  if (std::exchange(MayTrap, false))
    G.require(trapsAreMasked(B), "floating-point exceptions trap");
}

/// Returns the number of threads that \p Each gets.
Value *DispatchEmitter::checkPrecondition(const Variant &Each, Checks &Exits) {
  const Variant::Condition &When = Each.When;
  auto Once = [](Value *&Known, function_ref<Value *()> FindOut) {
    return Known ? Known : Known = FindOut();
  };
  Value *Yes = B.getTrue(), *Count = B.index(1);
  size_t Index = indexIn(Tests, When.Sizes);
  Value *IsLarge = When.Sizes.Extents.empty() ? Yes : Once(Large[Index], [&] {
    return emitSizeTest(V, When.Sizes);
  });
  Value *IsDense = When.DenseData
                       ? Once(Dense, [&] { return emitProbes(V, *Each.Loops); })
                       : Yes;
  if (Each.K == Variant::Team)
    Count = Once(Threads[Index], [&] {
      return B.chooseValue(
          B.both(IsLarge, IsDense),
          [&] { return countThreads(V, *Each.From, Opts); },
          [&] { return B.index(1); });
    });

  Exits.require(IsLarge, Guard::TooShort);
  Exits.require(IsDense,
                "the data is sparse, and the old loops pass over most of it");
  if (When.LeastThreads > 1)
    Exits.require(B.atMost(B.index(When.LeastThreads), Count),
                  "it has too few threads");
  if (!When.Rows.Extents.empty())
    Exits.require(
        B.atMost(B.times(Count, LeastStrip), emitVolume(V, When.Rows)),
        "it has too few rows for its threads");
  return Count;
}

Value *DispatchEmitter::runOnGpu(const GpuHost &Host, Checks &Exits) {
  for (auto [Id, Bytes] : Host.Objects) {
    const Array &A = S.Arrays[Id];
    G.forSpans([&](const Array &Other) { return &Other == &A; },
               [&, Bytes = Bytes](const Span &Used) {
                 Exits.require(B.both(B.atMost(B.index(0), Used.Low),
                                      B.atMost(Used.High, B.index(Bytes))),
                               "a subscript may leave " + A.Name);
               });
  }
  SmallVector<Value *> Arguments;
  for (Value *LiveIn : Host.LiveIns)
    Arguments.push_back(V.imported(LiveIn));
  Arguments.append(Outputs);
  Value *Failed = B.CreateCall(Host.Body.get(), Arguments);
  for (auto [Index, Reason] : enumerate(Host.Reasons))
    Exits.require(B.CreateICmpNE(Failed, B.getInt32(Index + 1)), Reason);
  D.GpuReasons = Exits.reasons();
  D.Callees.push_back(Host.Body.get());
  D.UsesHeap = D.WritesGlobals = true;
  return ConstantInt::getSigned(B.getInt32Ty(), Dispatcher::OnGpu);
}

Value *DispatchEmitter::runOnCpu(const Variant &Each, Value *Count,
                                 Checks &Exits) {
  Memory Mem(V, *Each.Loops);
  Mem.allocate(Exits, Opts.MaxScratch, Count);
  D.UsesHeap |= Mem.usesHeap();
  SaveAndRestore Bounded(B.NoWrap, true);
  Value *Outcome = B.getInt32(Dispatcher::Serially);
  if (Each.K == Variant::Team) {
    ParallelRegion Region =
        emitRegion(V, Mem, *Each.Loops, Count, Parent, Name, Opts);
    D.Callees.append({Region.Worker, Region.Entry});
    D.WritesGlobals = true;
    Outcome = B.CreateSelect(
        Region.Forked,
        ConstantInt::getSigned(B.getInt32Ty(), Dispatcher::OnThreads), Outcome);
  } else {
    emitLoops(V, Mem, *Each.Loops);
  }
  V.locate(S.Loc);
  for (auto [Out, Address] : zip_equal(D.Where.LiveOuts, Outputs)) {
    Type *Ty = Out.first->getType();
    Value *Last = B.CreateLoad(Mem.storedType({Out.second, {}, Ty}),
                               Mem.slotOf(Out.second));
    B.CreateStore(B.CreateTrunc(Last, Ty), Address);
  }
  Mem.release();
  return Outcome;
}

/// Runs \p Each and returns from the function, unless one of \p Exits fails.
void DispatchEmitter::tryVariant(const Variant &Each, Checks &Exits) {
  // The GPU's runtime looks for traps itself, and tells the user of them.
  if (Each.K != Variant::Gpu)
    checkTraps();
  V.computeInvariantsHere();
  Value *Count = checkPrecondition(Each, Exits);
  Value *Outcome = Each.K == Variant::Gpu ? runOnGpu(*Each.Host, Exits)
                                          : runOnCpu(Each, Count, Exits);
  if (Snapshot) {
    exchangeSnapshot(B, Snapshot);
    B.CreateStore(Snapshot, SnapshotOutput);
  }
  B.CreateRet(Outcome);
}

void DispatchEmitter::emit(ArrayRef<Variant> List) {
  V.locate(S.Loc);
  for (size_t Left = D.Where.LiveOuts.size(); Left; --Left)
    Outputs.push_back(Body.extraParameter());
  if (Opts.Verify)
    SnapshotOutput = Body.extraParameter();
  bool HasGpu = List[0].K == Variant::Gpu;
  Value *GpuFailure = HasGpu && Opts.Profile ? Body.extraParameter() : nullptr;

  for (const Variant &Each : reverse(List))
    if (indexIn(Tests, Each.When.Sizes) == Tests.size())
      Tests.push_back(Each.When.Sizes);
  // No variant runs unless one of these passes. If there is just one, it holds.
  ArrayRef<SizeTest> Entry;
  if (none_of(Tests, [](const SizeTest &T) { return T.Extents.empty(); }))
    Entry = Tests;
  if (Entry.size() == 1)
    Large[0] = B.getTrue();
  bool Inline = !Entry.empty() && stageOf(S, Entry) == 0;

  if (!HasGpu)
    checkTraps();
  G.emit(Inline ? ArrayRef<SizeTest>() : Entry);
  if (Opts.Verify) {
    Snapshot = takeSnapshot(V, G);
    G.BeforeReturn = [&] { release(B, Snapshot); };
  }
  for (const Variant &Each : drop_end(List)) {
    BasicBlock *Next = B.newBlock("next");
    Checks Exits(G, Next);
    tryVariant(Each, Exits);
    B.SetInsertPoint(Next);
    if (GpuFailure && Each.K == Variant::Gpu)
      B.CreateStore(Exits.failure(), GpuFailure);
  }
  tryVariant(List.back(), G);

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
                          ArrayRef<Variant> Variants, StringRef Name,
                          const Options &Opts) {
  Dispatcher D{Where, S.Loc};
  D.Arrays = describeArrays(S);
  for (const Variant &Each : Variants)
    if (Each.K == Variant::Short)
      D.IsShort = outlineShortTest(S, Where, Each.When.Inner);
  DispatchEmitter(S, D, Name + ".polyloom", Opts)
      .emit(Variants.take_while(std::mem_fn(&Variant::isNew)));
  return D;
}

} // namespace polyloom
