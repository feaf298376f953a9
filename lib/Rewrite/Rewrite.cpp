#include "polyloom/Rewrite/Rewrite.h"

#include "polyloom/Model/Reductions.h"

#include "llvm/IR/Type.h"

namespace polyloom {

void loosenReductions(Scop &S) {
  for (Statement &Stmt : S.Statements)
    if (std::optional<Reduction> Fold = reductionOf(Stmt);
        Fold && Stmt.Write.Ty->isIntegerTy())
      for (unsigned Index : Fold->Chain)
        Stmt.Nodes[Index].Operation->dropPoisonGeneratingAnnotations();
}

void normalize(Scop &S, llvm::Module &M, const Options &Opts) {
  reloadCarriedValues(S);
  mapAccumulators(S);
  assumeAwayNaNPaths(S);
  eliminateDeadCode(S);
  if (!Opts.keepsLoops()) {
    postponeComparisons(S);
    undoTiling(S);
    iterateOverCells(S);
  }
  privatizeScratchArrays(S);
  speculateUpdates(S);
  if (!Opts.keepsLoops())
    unguardUpdates(S, M);
  probeSkips(S);
  splitAtPivots(S);
  loosenReductions(S);
  findInteriors(S);
}

} // namespace polyloom
