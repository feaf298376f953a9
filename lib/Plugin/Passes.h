// The passes of the plugin.

#ifndef POLYLOOM_PLUGIN_PASSES_H
#define POLYLOOM_PLUGIN_PASSES_H

#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Pass.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace polyloom {

/// Optimizes the loop nests of a module.
struct OptimizePass : llvm::PassInfoMixin<OptimizePass> {
  Options Opts;
  /// Whether a link may try again, and whether this is that second try.
  bool LinkFollows = false, IsSecondTry = false;
  /// If set, nothing is optimized, and nests get a remark with this cause.
  std::string Inactive;
  std::function<bool(const llvm::Function &)> Takes = [](auto &) {
    return true;
  };

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static llvm::StringRef name() { return "polyloom"; }
  static bool isRequired() { return true; }
};

/// Names and values, in the order in which they apply.
using GivenOptions = std::vector<std::pair<std::string, std::string>>;

/// OptimizePass as a part of one of LLVM's own pipelines.
struct PipelinePass : llvm::PassInfoMixin<PipelinePass> {
  Options Opts;
  /// What Opts were made from.
  GivenOptions Given;
  llvm::OptimizationLevel Level;
  llvm::ThinOrFullLTOPhase Phase;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static llvm::StringRef name() { return OptimizePass::name(); }
  static bool isRequired() { return true; }
};

/// Whether \p Pass is to leave \p F alone until a full link, which runs it
/// again. Loops that are vectorized or unrolled could not be modelled there.
bool isPostponed(llvm::StringRef Pass, const llvm::Function &F);

/// Starts each pipeline; see markTileLoops().
struct TilesPass : llvm::PassInfoMixin<TilesPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  static llvm::StringRef name() { return "polyloom-tiles"; }
};

/// Notes what other passes would lose before a PipelinePass runs.
struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  Options Opts;
  llvm::ThinOrFullLTOPhase Phase;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  static llvm::StringRef name() { return "polyloom-prepare"; }
};

/// Ends each pipeline that has a PipelinePass; see fenceProducts(),
/// widenMasks() and settleAddresses().
struct FencePass : llvm::PassInfoMixin<FencePass> {
  llvm::ThinOrFullLTOPhase Phase;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  static llvm::StringRef name() { return "polyloom-fences"; }
  static bool isRequired() { return true; }

  static void append(llvm::ModulePassManager &Passes, llvm::OptimizationLevel,
                     llvm::ThinOrFullLTOPhase Phase) {
    Passes.addPass(FencePass{{}, Phase});
  }
};

/// Writes polyloom.FUNCTION.dot for a function with loops.
struct DotPass : llvm::PassInfoMixin<DotPass> {
  Options Opts;

  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
  static llvm::StringRef name() { return "polyloom-dot"; }
  static bool isRequired() { return true; }
};

/// Prints one stage of the pipeline for each Scop, and changes nothing.
struct PrintPass : llvm::PassInfoMixin<PrintPass> {
  enum Stage { Detect, Scops, Deps, Schedule, Ast, Plans };
  Options Opts;
  Stage Shown;

  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
  static llvm::StringRef name() { return "polyloom-print"; }
  static bool isRequired() { return true; }
};

/// Reports a bad option as an error of the compilation.
struct ErrorPass : llvm::PassInfoMixin<ErrorPass> {
  std::string Message;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static bool isRequired() { return true; }
};

} // namespace polyloom

#endif
