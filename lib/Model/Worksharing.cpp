#include "polyloom/Model/Worksharing.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

bool callsRuntime(const Value &V, StringRef Prefix) {
  const auto *Call = dyn_cast<CallBase>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName().starts_with(Prefix);
}

bool isChunkBound(const Value &Slot) {
  auto Deals = [](const User *U) {
    return callsRuntime(*U, "__kmpc_for_static_init_") ||
           callsRuntime(*U, "__kmpc_dispatch_next_");
  };
  return isa<AllocaInst>(Slot) && any_of(Slot.users(), Deals) &&
         all_of(Slot.users(), [&](const User *U) {
           return Deals(U) || isa<LoadInst>(U) ||
                  (isa<StoreInst>(U) && U->getOperand(0) != &Slot) ||
                  cast<Instruction>(U)->isLifetimeStartOrEnd();
         });
}

} // namespace polyloom
