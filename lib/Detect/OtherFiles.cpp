#include "polyloom/Detect/OtherFiles.h"

#include "Routines.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral ImportedMark = "polyloom-imported";

SmallVector<Function *> absentRoutinesOf(Function &F,
                                         FunctionAnalysisManager &FAM,
                                         const Options &Opts) {
  if (F.isDeclarationForLinker() || F.hasOptNone() || F.hasOptSize())
    return {};
  return absentRoutinesIn(FAM.getResult<LoopAnalysis>(F), Opts);
}

bool mayServeOtherFiles(Function &F, FunctionAnalysisManager &FAM) {
  return F.hasExternalLinkage() && mayBeRoutine(F) &&
         !FAM.getResult<LoopAnalysis>(F).empty();
}

void requestImports(Function &F, ArrayRef<Function *> Routines) {
  // The list is part of the entry count, in which all ones mean that there is
  // no profile.
  DenseSet<GlobalValue::GUID> Wanted = F.getImportGUIDs();
  for (const Function *Routine : Routines)
    Wanted.insert(Routine->getGUID());
  F.setEntryCount(F.getEntryCount().value_or(
                      Function::ProfileCount(UINT64_MAX, Function::PCT_Real)),
                  &Wanted);
}

bool keepImportedBodies(Module &M) {
  bool Any = false;
  for (Function &F : M)
    if (F.hasAvailableExternallyLinkage() && !mayBePreempted(F)) {
      // Other passes draw the same conclusions from both linkages.
      F.setLinkage(Function::LinkOnceODRLinkage);
      F.addFnAttr(ImportedMark);
      Any = true;
    }
  return Any;
}

bool dropImportedBodies(Module &M, FunctionAnalysisManager &FAM) {
  bool Any = false;
  for (Function &F : M)
    if (isImported(F)) {
      FAM.clear(F, F.getName());
      F.removeFnAttr(ImportedMark);
      F.deleteBody();
      Any = true;
    }
  return Any;
}

bool isImported(const Function &F) { return F.hasFnAttribute(ImportedMark); }

} // namespace polyloom
