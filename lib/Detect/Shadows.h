// Where a loop stores to a cell only under a condition, LLVM keeps the store
// but reads the cell from a PHI that shadows it. It also moves a load
// from the top of a loop to the end of the iteration before. The model wants
// the cell itself.

#ifndef POLYLOOM_DETECT_SHADOWS_H
#define POLYLOOM_DETECT_SHADOWS_H

#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// Replaces each such PHI of an innermost loop by a load. The loops of \p F
/// must be in simplified form; its control flow stays as it is.
void reloadShadowedCells(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                         const Options &Opts);

} // namespace polyloom

#endif
