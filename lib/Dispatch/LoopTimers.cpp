#include "polyloom/Dispatch/LoopTimers.h"

#include "Profile.h"
#include "polyloom/Emit/Attributes.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/Placement.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polyloom {

/// A function that touches no memory, or only errno, is taken to have no nests.
static bool callsOthers(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *BB) {
    return any_of(*BB, [](const Instruction &I) {
      return isa<CallBase>(I) && !isa<IntrinsicInst>(I) &&
             I.mayReadFromMemory() && !cast<CallBase>(I).doesNotReturn();
    });
  });
}

static void addTimer(Loop &L, NestFacts Facts) {
  Function &F = *L.getHeader()->getParent();
  CodeBuilder B(L.getLoopPreheader());
  auto MoveTo = [&](BasicBlock::iterator Place) {
    B.SetInsertPoint(Place);
    if (DISubprogram *Scope = F.getSubprogram())
      B.SetCurrentDebugLocation(DILocation::get(F.getContext(), 0, 0, Scope));
  };
  GlobalVariable *Samples = newCounters(B, 2);
  MoveTo(L.getLoopPreheader()->getTerminator()->getIterator());
  Value *Entered = callShared(B, "enterLoop", B.getInt64Ty(), Samples);
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    if (!Exit->isEHPad()) {
      MoveTo(Exit->getFirstInsertionPt());
      callShared(B, "leaveLoop", B.getVoidTy(), {Samples, Entered});
    }
  Facts.Calls = callsOthers(L);
  atExit(F, [&](CodeBuilder &R) {
    callShared(R, "writeSamples", R.getVoidTy(),
               {Samples, R.CreateGlobalString(Facts.text()),
                R.CreateGlobalString(recordLabel("old"))});
  });
}

bool addLoopTimers(
    Function &F, FunctionAnalysisManager &FAM,
    function_ref<std::optional<NestFacts>(const Loop &)> FactsOf) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  SmallVector<std::pair<Loop *, NestFacts>, 0> Timed;
  // The loops around one that is counted already.
  SmallPtrSet<const Loop *, 8> Around;
  SmallVector<Loop *, 4> All = LI.getLoopsInPreorder();
  for (Loop *L : reverse(All)) {
    bool IsCounted =
        Around.contains(L) || getBooleanLoopAttribute(L, VisitedLoop);
    if (std::optional<NestFacts> Facts =
            IsCounted ? std::nullopt : FactsOf(*L)) {
      Timed.push_back({L, *Facts});
      IsCounted = true;
    }
    if (IsCounted)
      Around.insert(L->getParentLoop());
  }
  if (Timed.empty())
    return false;
  for (auto &[L, Facts] : Timed) {
    simplifyLoop(L, &DT, &LI, nullptr, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
    if (L->isLoopSimplifyForm())
      addTimer(*L, Facts);
  }
  weakenAttributes(F, /*CallsLibrary=*/true, /*WritesGlobals=*/true);
  FAM.invalidate(F, PreservedAnalyses::none());
  return true;
}

} // namespace polyloom
