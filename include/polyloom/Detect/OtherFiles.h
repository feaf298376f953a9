// The routines (Routines.h) of a nest may lie in other files. A link-time
// optimizer has their bodies, and so the nest is tried again there.

#ifndef POLYLOOM_DETECT_OTHERFILES_H
#define POLYLOOM_DETECT_OTHERFILES_H

#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// The declared functions whose bodies might let some loop of \p F be modelled.
llvm::SmallVector<llvm::Function *>
absentRoutinesOf(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                 const Options &Opts);

/// Whether a loop in another file could take the body of \p F for a call.
bool mayServeOtherFiles(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Has ThinLTO import \p Routines for \p F, though they are large.
void requestImports(llvm::Function &F,
                    llvm::ArrayRef<llvm::Function *> Routines);

/// LLVM drops imported bodies right before the plugin runs. This keeps them,
/// until dropImportedBodies(). Both return whether there were any.
bool keepImportedBodies(llvm::Module &M);
bool dropImportedBodies(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);
bool isImported(const llvm::Function &F);

} // namespace polyloom

#endif
