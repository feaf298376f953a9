#include "polyloom/Rewrite/Rewrite.h"

#include "Steps.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Pipelines.h"
#include "polyloom/Model/Reductions.h"
#include "polyloom/Support/Failure.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

template <bool (*Step)(Scop &)> static bool onScop(Scop &S, Module &) {
  return Step(S);
}

ArrayRef<Rewrite> allRewrites() {
  static constexpr Rewrite All[] = {
      // Name, Apply, InJScop1, OnlyRemovesWork, KeepsLoops
      {"reload-carried-values", onScop<reloadCarriedValues>, true, true, true},
      {"inline-stages", onScop<inlineStages>, false, false},
      {"map-accumulators", onScop<mapAccumulators>, true, true, true},
      {"assume-no-nan", onScop<assumeAwayNaNPaths>, true, false},
      {"read-through-copies", onScop<readThroughCopies>, false, false},
      {"eliminate-dead-code", onScop<eliminateDeadCode>, true, true, true},
      {"postpone-comparisons", onScop<postponeComparisons>, false, false},
      {"reroll-loops", onScop<rerollLoops>, false, false},
      {"undo-tiling", onScop<undoTiling>, false, false},
      {"iterate-over-cells", onScop<iterateOverCells>, false, false},
      {"unroll-fields", onScop<unrollFields>, false, false},
      {"privatize-arrays", onScop<privatizeScratchArrays>, true, false, true},
      {"speculate-updates", onScop<speculateUpdates>, true, false},
      {"unguard-updates", unguardUpdates, false, false},
      {"probe-skips", onScop<probeSkips>, true, false},
      {"split-at-pivots", onScop<splitAtPivots>, true, false},
      {"split-reductions", onScop<splitReductions>, false, false},
      {"split-terms", onScop<splitTerms>, false, false, true},
      {"tile-stages", onScop<tileStages>, false, false},
      {"find-interiors", onScop<findInteriors>, true, true}};
  return All;
}

/// Dependences let the updates of an integer reduction commute, and in another
/// order a partial result may overflow.
static void loosenReductions(Scop &S) {
  for (Statement &Stmt : S.Statements)
    if (std::optional<Reduction> Fold = reductionOf(Stmt);
        Fold && Stmt.Write.Ty->isIntegerTy())
      for (unsigned Index : Fold->Chain)
        Stmt.Nodes[Index].Operation->dropPoisonGeneratingAnnotations();
}

std::vector<std::string>
applyRewrites(Scop &S, Module &M, function_ref<bool(const Rewrite &)> Wanted) {
  std::vector<std::string> Applied;
  // The others would not see which arrays a call reads.
  bool HasCalls = any_of(S.Statements, std::mem_fn(&Statement::Ordered));
  // Pragmas are about the source's loops, which only later steps replace.
  bool HasPragmas =
      any_of(S.Loops, [](const SourceLoop &L) { return L.Asked.any(); });
  for (const Rewrite &Step : allRewrites())
    if (Wanted(Step) && (Step.OnlyRemovesWork || !HasCalls) &&
        (Step.KeepsLoops || Step.InJScop1 || !HasPragmas) &&
        (Step.KeepsLoops || !endsOnData(S)) && Step.Apply(S, M))
      Applied.push_back(Step.Name.str());
  for (auto [Id, A] : enumerate(S.Arrays))
    A.IsStage = A.IsStage && reachOf(S, Id);
  loosenReductions(S);
  if (std::string Problem = S.verify(); !Problem.empty())
    bug("its model is inconsistent: " + Problem);
  return Applied;
}

} // namespace polyloom
