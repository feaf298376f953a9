#include "polyloom/Detect/ColdCode.h"

#include "polyloom/Detect/Language.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral CalledMark = "polyloom-called",
                        MainMark = "polyloom-main";
constexpr size_t MaxInstructionsPerFill = 16;

void noteMainFile(Module &M) {
  // rustc cuts a crate into modules as it pleases.
  Function *Main = M.getFunction("main");
  if (!Main || Main->isDeclaration() || languageOf(M) == Language::Rust)
    return;
  Main->addFnAttr(MainMark);
  for (Function &F : M)
    if (!F.isDeclaration() && F.hasExternalLinkage() && !F.use_empty())
      F.addFnAttr(CalledMark);
}

bool isInlinedEverywhere(const Function &F) {
  return F.hasFnAttribute(CalledMark) && F.use_empty();
}

void forgetMainFile(Module &M) {
  for (Function &F : M)
    for (StringRef Mark : {CalledMark, MainMark})
      F.removeFnAttr(Mark);
}

static bool onlyFills(const Loop &L) {
  if (!L.isInnermost())
    return all_of(make_pointee_range(L.getSubLoops()), onlyFills);
  size_t Size = 0, Stores = 0;
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB) {
      if ((isa<CallBase>(I) && !isa<MemSetInst>(I)) ||
          (isa<LoadInst>(I) && !L.isLoopInvariant(I.getOperand(0))))
        return false;
      ++Size;
      Stores += isa<MemSetInst>(I) ||
                (isa<StoreInst>(I) && !L.isLoopInvariant(I.getOperand(1)));
    }
  return Size <= MaxInstructionsPerFill * Stores;
}

bool fillsOnce(const Loop &Nest) {
  return Nest.isOutermost() &&
         Nest.getHeader()->getParent()->hasFnAttribute(MainMark) &&
         onlyFills(Nest);
}

} // namespace polyloom
