#include "polyloom/CodeGen/CodeGen.h"

#include "Contraction.h"
#include "Loops.h"
#include "Outline.h"
#include "Verify.h"

using namespace llvm;

namespace polyloom {

Version emitVersion(const Scop &S, const Placement &Where,
                    const Schedule &Order, const Ast &Code, StringRef Name,
                    const Options &Opts) {
  Function &Parent = *Where.Exit->getParent();
  const SizeTest &Size = Order.Worthwhile;
  bool TestsSize = !Size.Extents.empty(), Early = stageOf(S, Size) == 0;
  Outline Body(Parent, Name + ".polyloom",
               Type::getInt32Ty(Parent.getContext()), S.Loc);
  Flow &B = Body.builder();
  Values V(S, B, Body.bindings());
  V.locate(S.Loc);

  Guard G(V, Opts);
  G.emit(TestsSize && !Early ? &Size : nullptr);
  Memory Mem(V, Code);
  int64_t PackBytes = 0;
  for (const ScheduleNode *Product : Code.contractions())
    PackBytes = std::max(PackBytes, packedBytes(S, *Product));
  Mem.allocate(G, PackBytes, Opts.MaxScratch);
  Value *Snapshot = Opts.Verify ? takeSnapshot(V, G) : nullptr;
  V.computeInvariantsHere();
  B.NoWrap = true;
  emitLoops(V, Mem, Code);

  V.locate(S.Loc);
  for (auto [Old, Id] : Where.LiveOuts) {
    Value *Last =
        B.CreateLoad(Mem.storedType({Id, {}, Old->getType()}), Mem.slotOf(Id));
    B.CreateStore(B.CreateTrunc(Last, Old->getType()), Body.extraParameter());
  }
  Mem.release();
  if (Snapshot) {
    exchangeSnapshot(B, Snapshot);
    B.CreateStore(Snapshot, Body.extraParameter());
  }
  B.CreateRet(B.getInt32(0));

  Version New;
  New.Reasons = G.reasons();
  New.UsesHeap = Mem.usesHeap() || needsRowCheck(S);
  New.Arrays = describeArrays(S);
  if (TestsSize && Early) {
    Outline Test(Parent, Name + ".polyloom.size", B.getInt1Ty(), S.Loc);
    Values Sizes(S, Test.builder(), Test.bindings());
    Value *Large = emitSizeTest(Sizes, Size);
    Test.builder().CreateRet(Large);
    New.IsLarge = Test.finish(New.SizeInputs);
  }
  New.Body = Body.finish(New.LiveIns);
  return New;
}

} // namespace polyloom
