// Polyloom's place in the standard pipelines.
//
// Nests are optimized when their file is compiled, so no link can lose the
// gain. A ThinLTO link that loads the plugin tries again on those that were
// refused. Its command has none of the options, so these travel in the module.

#include "Passes.h"

#include "polyloom/Model/Placement.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polyloom {

/// Each operand has a source file, an option and its value. A link mixes in the
/// operands of the modules that it imports from.
constexpr StringLiteral RecordName = "polyloom.options";

static void record(Module &M, const GivenOptions &Given) {
  auto Text = [&](StringRef S) { return MDString::get(M.getContext(), S); };
  for (const auto &[Name, Value] : Given)
    M.getOrInsertNamedMetadata(RecordName)
        ->addOperand(MDNode::get(M.getContext(), {Text(M.getSourceFileName()),
                                                  Text(Name), Text(Value)}));
}

static Error recall(const Module &M, Options &Opts) {
  const NamedMDNode *Record = M.getNamedMetadata(RecordName);
  for (unsigned I = 0; Record && I < Record->getNumOperands(); ++I) {
    SmallVector<StringRef, 3> Words;
    for (const MDOperand &Operand : Record->getOperand(I)->operands())
      if (const auto *Text = dyn_cast_or_null<MDString>(Operand))
        Words.push_back(Text->getString());
    if (Words.size() == 3 && Words[0] == M.getSourceFileName())
      if (Error E = Opts.set(Words[1], Words[2]))
        return E;
  }
  return Error::success();
}

/// Keeps what the options exclude from being optimized in another module that
/// it is inlined into.
static void markExcluded(Module &M, FunctionAnalysisManager &FAM,
                         const Options &Opts) {
  for (Function &F : M)
    if (!F.isDeclaration() && !(Opts.Enable && Opts.admits(F.getName())))
      for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
        addStringMetadataToLoop(L, VisitedLoop, 1);
}

PreservedAnalyses PipelinePass::run(Module &M, ModuleAnalysisManager &MAM) {
  bool Linked = Phase == ThinOrFullLTOPhase::ThinLTOPostLink;
  OptimizePass Pass{{}, Opts, /*ReportsMisses=*/!Linked};
  if (Level.getSpeedupLevel() < 2 || Level.isOptimizingForSize())
    Pass.Inactive = "Polyloom runs only at -O2 and -O3";
  Pass.Opts.BeforeLink = Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                         Phase == ThinOrFullLTOPhase::FullLTOPreLink;
  Pass.Opts.FencesFollow = !Pass.Opts.BeforeLink;
  if (Linked) {
    if (Error E = recall(M, Pass.Opts))
      return ErrorPass{{}, toString(std::move(E))}.run(M, MAM);
    // Files are named, and nests counted, as they were before the link.
    Pass.Opts.Export = Pass.Opts.Import = Pass.Opts.Dot = false;
    Pass.Opts.PlanPath.clear();
    Pass.Opts.Enable &= Pass.Opts.BisectLimit == UINT64_MAX;
  }

  if (Pass.Opts.Enable && Pass.Opts.Dot && Pass.Inactive.empty())
    createModuleToFunctionPassAdaptor(DotPass{{}, Opts}).run(M, MAM);
  PreservedAnalyses Kept =
      Pass.Opts.Enable ? Pass.run(M, MAM) : PreservedAnalyses::all();
  if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink) {
    record(M, Given);
    markExcluded(
        M, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
        Opts);
  }
  return Kept;
}

} // namespace polyloom
