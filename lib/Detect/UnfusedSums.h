// On AArch64 and RISC-V, LLVM may vectorize a sum of products and keep its
// order. It then rounds the products of whole vectors, and fuses those of the
// rest. No other loop can give those bits.

#ifndef POLYLOOM_DETECT_UNFUSEDSUMS_H
#define POLYLOOM_DETECT_UNFUSEDSUMS_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/PassManager.h"

namespace polyloom {

/// Finds the multiply-adds of such sums in the canonical function \p F, by
/// running the vectorizer on a copy.
void markUnfusedSums(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
bool isUnfusedSum(const llvm::Instruction &I);

} // namespace polyloom

#endif
