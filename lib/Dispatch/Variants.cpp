#include "polyloom/Dispatch/Dispatch.h"

#include "Probes.h"
#include "ShortLoops.h"
#include "Verify.h"
#include "polyloom/Emit/FloatControl.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Emit/ParallelRegion.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// The sizes at which some new code is to run. None if it always is.
static SmallVector<SizeTest, 2> sizeTestsOf(const Decision &Order) {
  SmallVector<SizeTest, 2> Tests;
  if (!Order.Chosen.back().Team)
    Tests.push_back(Order.Chosen.back().Sizes);
  if (Order.Chosen.front().Team)
    Tests.push_back(Order.Chosen.front().Sizes);
  if (any_of(Tests, [](const SizeTest &T) { return T.Extents.empty(); }))
    Tests.clear();
  return Tests;
}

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

Version emitVersion(const Scop &S, const Placement &Where,
                    const Decision &Order, const std::deque<Ast> &Code,
                    StringRef Name, const Options &Opts) {
  Function &Parent = *Where.Exit->getParent();
  SmallVector<SizeTest, 2> Tests = sizeTestsOf(Order);
  bool Early = stageOf(S, Tests) == 0;
  Outline Body(Parent, Name + ".polyloom",
               Type::getInt32Ty(Parent.getContext()), S.Loc);
  CodeBuilder &B = Body.builder();
  Values V(S, B, Body.bindings());
  V.locate(S.Loc);
  SmallVector<Value *> Outputs;
  for (size_t Index = 0; Index < Where.LiveOuts.size() + Opts.Verify; ++Index)
    Outputs.push_back(Body.extraParameter());

  Version New;
  Guard G(V, Opts);
  // Idle lanes and speculated operations raise exceptions that the source does
  // not, and one that it does raise would find other results half done.
  if (computesWithFloats(S))
    G.require(trapsAreMasked(B), "floating-point exceptions trap");
  G.emit(Early ? ArrayRef<SizeTest>() : Tests);
  V.computeInvariantsHere();
  if (Order.lead().NeedsDenseData)
    checkProbes(V, G, Code.back());
  // Gets memory for some loops, runs them, and returns from the function.
  auto Run = [&](const Ast &Loops, Value *Threads,
                 function_ref<Value *(Memory &)> Emit) {
    Memory Mem(V, Loops);
    Mem.allocate(G, Opts.MaxScratch, Threads);
    New.UsesHeap |= Mem.usesHeap();
    Value *Snapshot = Opts.Verify ? takeSnapshot(V, G) : nullptr;
    SaveAndRestore Bounded(B.NoWrap, true);
    Value *Outcome = Emit(Mem);
    V.locate(S.Loc);
    for (auto [Out, Address] : zip_first(Where.LiveOuts, Outputs)) {
      Type *Ty = Out.first->getType();
      Value *Last = B.CreateLoad(Mem.storedType({Out.second, {}, Ty}),
                                 Mem.slotOf(Out.second));
      B.CreateStore(B.CreateTrunc(Last, Ty), Address);
    }
    Mem.release();
    if (Snapshot) {
      exchangeSnapshot(B, Snapshot);
      B.CreateStore(Snapshot, Outputs.back());
    }
    B.CreateRet(Outcome);
  };

  auto RunTeam = [&](const Ast &Loops, Value *Count) {
    Run(Loops, Count, [&](Memory &Mem) {
      ParallelRegion Region =
          emitRegion(V, Mem, Loops, Count, Parent, Name + ".polyloom", Opts);
      New.Callees.append({Region.Worker, Region.Entry});
      return B.CreateSelect(
          Region.Forked,
          ConstantInt::getSigned(B.getInt32Ty(), Version::OnThreads),
          B.getInt32(0));
    });
  };

  bool OnlyThreads = Order.Chosen.back().team();
  if (const Plan &First = Order.Chosen.front(); First.Team) {
    const Threading &Plan = *First.Team;
    Value *Large = emitSizeTest(V, First.Sizes);
    Value *Count = B.chooseValue(
        Large, [&] { return countThreads(V, First, Opts); },
        [&] { return B.index(1); });
    // Where the order is open, the thread count must not choose the code.
    Value *Threads = S.fastMathFlags().allowReassoc()
                         ? Large
                         : B.atMost(B.index(Plan.LeastThreads), Count);
    BasicBlock *Team = B.newBlock("team"), *Serial = B.newBlock("serial");
    B.CreateCondBr(Threads, Team, Serial);
    B.SetInsertPoint(Team);
    if (!Plan.Rows.Extents.empty()) {
      BasicBlock *Many = B.newBlock("many"), *Few = B.newBlock("few");
      B.CreateCondBr(
          B.atMost(B.times(Count, LeastStrip), emitVolume(V, Plan.Rows)), Few,
          Many);
      B.SetInsertPoint(Many);
      RunTeam(Code[1], Count);
      B.SetInsertPoint(Few);
    }
    RunTeam(Code[0], Count);
    B.SetInsertPoint(Serial);
    if (!OnlyThreads)
      G.require(emitSizeTest(V, Order.Serial.Sizes),
                G.reasons()[Guard::TooSmall - 1]);
  }
  if (OnlyThreads) {
    G.require(B.getFalse(), "it has too few threads");
    B.CreateUnreachable();
  } else {
    Run(Code.back(), B.index(1), [&](Memory &Mem) {
      emitLoops(V, Mem, Code.back());
      return B.getInt32(0);
    });
  }

  New.Reasons = G.reasons();
  New.UsesHeap |= needsRowCheck(S);
  New.UsesThreads = Order.Chosen.front().team();
  New.Arrays = describeArrays(S);
  if (!Tests.empty() && Early)
    New.IsLarge = outlineTest(
        S, Parent, [&](Values &Sizes) { return emitSizeTest(Sizes, Tests); });
  New.IsShort = outlineShortTest(S, Where, Order.Short);
  New.Body = Body.finish(New.LiveIns);
  return New;
}

} // namespace polyloom
