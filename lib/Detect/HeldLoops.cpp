#include "HeldLoops.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polyloom {

/// Fewer operations run beside a sum or a call at no cost. A division counts
/// for half as many, and so does a call, which may be a root.
constexpr unsigned LeastFreeOperations = 8;

bool isHeldBack(const Loop &L) {
  unsigned Operations = 0;
  bool Held = false;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (!I.getType()->isFloatingPointTy() || !isa<FPMathOperator>(I))
        continue;
      if (isa<PHINode>(I) && BB == L.getHeader()) {
        for (User *U : I.users()) {
          if (isa<FPMathOperator>(U) && cast<Instruction>(U)->hasAllowReassoc())
            continue;
          if (isa<FCmpInst>(U))
            return true;
          Held = true;
        }
        continue;
      }
      bool IsLibrary = isa<CallInst>(I) && !isa<IntrinsicInst>(I);
      Held |= IsLibrary;
      Operations += IsLibrary || I.getOpcode() == Instruction::FDiv
                        ? LeastFreeOperations / 2
                        : 1;
    }
  return Held && Operations >= LeastFreeOperations;
}

} // namespace polyloom
