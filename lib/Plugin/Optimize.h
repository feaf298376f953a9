// Optimize takes the nests of one function from IR to IR.

#ifndef POLYLOOM_PLUGIN_OPTIMIZE_H
#define POLYLOOM_PLUGIN_OPTIMIZE_H

#include "Guidance.h"
#include "Remarks.h"

#include "polyloom/Plan/PlanText.h"
#include "polyloom/Target/Machine.h"

namespace llvm {
class ProfileSummaryInfo;
} // namespace llvm

namespace polyloom {

/// What the functions of a module share.
struct ModuleWork {
  llvm::ProfileSummaryInfo &Heat;
  PlanFile Given;
  uint64_t Transformed = 0;
  /// The new functions, callees first.
  llvm::SmallVector<llvm::Function *> Added;
  /// For -polyloom-export-plan.
  std::string PlanText;
};

/// What is the same for all options that the loops of one function have.
struct FunctionWork {
  Remarks &Report;
  /// These are filled in only if a profile is made or used.
  NestFacts Facts;
  Guidance Guided;
};

/// Optimizes those nests of \p F that \p Opts are for.
void optimizeNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                   const Machine &Target, const Options &Opts,
                   const FunctionWork &Work, ModuleWork &Shared);

} // namespace polyloom

#endif
