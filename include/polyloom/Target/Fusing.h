// Fusing is whether a product is rounded before the sum that it goes into. The
// IR may leave that to the back end, which would decide it anew for each
// variant. Variants that are chosen by time or by processor must agree.

#ifndef POLYLOOM_TARGET_FUSING_H
#define POLYLOOM_TARGET_FUSING_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm {
class Function;
} // namespace llvm

namespace polyloom {

/// The decisions that `contract` has left open in one function.
class Fusing {
public:
  /// Takes them for floats and doubles: if \p HasFma, a product is fused with
  /// the one sum that uses it, and otherwise with none.
  Fusing(llvm::Function &F, bool HasFma);
  /// Leaves them open again outside the blocks that \p Stays holds for. Returns
  /// whether any product is left that a back end might yet fuse.
  bool keepIn(llvm::function_ref<bool(const llvm::BasicBlock *)> Stays);

private:
  llvm::SmallVector<llvm::WeakVH, 0> Fused, Unfused;
  bool HasFma;
};

/// Has each llvm.fmuladd of \p F round twice, as on a processor without FMA.
void splitMultiplyAdds(llvm::Function &F);

/// Asks fenceProducts() to keep the products of \p F that lack `contract` from
/// being fused, as clang's back end would under -ffp-contract=fast.
void forbidFusing(llvm::Function &F);

/// The vectorizer gives up on a fence, so this must come after it. Returns
/// whether \p F had asked for it.
bool fenceProducts(llvm::Function &F);

} // namespace polyloom

#endif
