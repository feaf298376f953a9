#include "polyloom/Detect/Language.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

Language languageOf(const Module &M) {
  const NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  if (!Producers || !Producers->getNumOperands())
    return Language::Unknown;
  // The others came with functions that were imported from other modules.
  StringRef First =
      cast<MDString>(Producers->getOperand(0)->getOperand(0))->getString();
  return First.starts_with("rustc ")       ? Language::Rust
         : First.contains("flang version") ? Language::Fortran
         : First.contains("clang version") ? Language::C
                                           : Language::Unknown;
}

} // namespace polyloom
