// Polyloom's place in the standard pipelines.
//
// Nests are optimized when their file is compiled, so no link can lose the
// gain. A link that loads the plugin tries again on those that were
// refused. Its command has none of the options, so these travel in the module.

#include "OwnOptions.h"
#include "Passes.h"
#include "Remarks.h"

#include "polyloom/Detect/ColdCode.h"
#include "polyloom/Detect/Directives.h"
#include "polyloom/Detect/OtherFiles.h"
#include "polyloom/Emit/Addresses.h"
#include "polyloom/Emit/Masks.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Target/Fusing.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <set>

using namespace llvm;

namespace polyloom {

/// Each operand has a source file, an option and its value. A link mixes in the
/// operands of the modules that it imports from.
constexpr StringLiteral RecordName = "polyloom.options";
/// On a function that waits for the routines of a full link. It names the file.
constexpr StringLiteral WaitingMark = "polyloom-waiting";
/// See isPostponed().
constexpr StringLiteral PostponedMark = "polyloom-postponed";

static void record(Module &M, const GivenOptions &Given) {
  auto Text = [&](StringRef S) { return MDString::get(M.getContext(), S); };
  for (const auto &[Name, Value] : Given)
    M.getOrInsertNamedMetadata(RecordName)
        ->addOperand(MDNode::get(M.getContext(), {Text(M.getSourceFileName()),
                                                  Text(Name), Text(Value)}));
}

static Error recall(const Module &M, StringRef File, Options &Opts) {
  const NamedMDNode *Record = M.getNamedMetadata(RecordName);
  for (unsigned I = 0; Record && I < Record->getNumOperands(); ++I) {
    SmallVector<StringRef, 3> Words;
    for (const MDOperand &Operand : Record->getOperand(I)->operands())
      if (const auto *Text = dyn_cast_or_null<MDString>(Operand))
        Words.push_back(Text->getString());
    if (Words.size() == 3 && Words[0] == File)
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
    if (!F.isDeclaration() && !(Opts.Enable && admits(Opts, F)))
      for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
        addStringMetadataToLoop(L, VisitedLoop, 1);
}

/// Leaves in \p M what a link needs for its second try.
static void prepareLink(Module &M, FunctionAnalysisManager &FAM,
                        const PipelinePass &Before) {
  record(M, Before.Given);
  markExcluded(M, FAM, Before.Opts);
  if (!Before.Opts.Enable || Before.Level.getSpeedupLevel() < 2)
    return;
  for (Function &F : M) {
    SmallVector<Function *> Routines = absentRoutinesOf(F, FAM, Before.Opts);
    if (Before.Phase == ThinOrFullLTOPhase::ThinLTOPreLink) {
      if (!Routines.empty())
        requestImports(F, Routines);
      continue;
    }
    if (!Routines.empty())
      F.addFnAttr(WaitingMark, M.getSourceFileName());
    if (!Routines.empty() || mayServeOtherFiles(F, FAM))
      F.addFnAttr(PostponedMark);
  }
}

bool isPostponed(StringRef Pass, const Function &F) {
  return is_contained(
             {"LoopVectorizePass", "LoopUnrollPass", "SLPVectorizerPass"},
             Pass) &&
         F.hasFnAttribute(PostponedMark);
}

/// Runs \p Pass with the options that \p File was compiled with.
static PreservedAnalyses retry(Module &M, ModuleAnalysisManager &MAM,
                               OptimizePass Pass, StringRef File) {
  if (Error E = recall(M, File, Pass.Opts))
    return ErrorPass{{}, toString(std::move(E))}.run(M, MAM);
  Pass.IsSecondTry = true;
  // Files are named, and nests counted, as they were before the link.
  Pass.Opts.Export = Pass.Opts.Import = false;
  // What the other files say has been seen to, or is in the loops' tags.
  Pass.Opts.PlanPath = Pass.Opts.ProfilePath = Pass.Opts.FunctionOptions = "";
  Pass.Opts.PlanExport.clear();
  return Pass.Opts.Enable && Pass.Opts.BisectLimit == UINT64_MAX
             ? Pass.run(M, MAM)
             : PreservedAnalyses::all();
}

/// After a full link, \p M is the whole program.
static PreservedAnalyses retryWaiting(Module &M, ModuleAnalysisManager &MAM,
                                      OptimizePass Pass) {
  auto FileOf = [](const Function &F) {
    return F.getFnAttribute(WaitingMark).getValueAsString();
  };
  std::set<StringRef> Files;
  for (const Function &F : M)
    if (F.hasFnAttribute(WaitingMark))
      Files.insert(FileOf(F));
  for (StringRef File : Files) {
    Pass.Takes = [&](const Function &F) { return FileOf(F) == File; };
    MAM.invalidate(M, retry(M, MAM, Pass, File));
  }
  return PreservedAnalyses::all();
}

static bool isBeforeLink(ThinOrFullLTOPhase Phase) {
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
         Phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

static PreservedAnalyses keptUnless(bool Changed) {
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses TilesPass::run(Module &M, ModuleAnalysisManager &) const {
  markTileLoops(M);
  return PreservedAnalyses::all();
}

PreservedAnalyses PreparePass::run(Module &M, ModuleAnalysisManager &) const {
  if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
    return keptUnless(keepImportedBodies(M));
  noteMainFile(M);
  // The pass that optimizes reports what is wrong.
  tagLoops(M, Opts, /*Reports=*/false);
  return PreservedAnalyses::all();
}

PreservedAnalyses PipelinePass::run(Module &M, ModuleAnalysisManager &MAM) {
  FunctionAnalysisManager &FAM =
      MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  OptimizePass Pass{{}, Opts};
  if (Level.getSpeedupLevel() < 2 || Level.isOptimizingForSize())
    Pass.Inactive = "Polyloom runs only at -O2 and -O3";
  // A full link runs it before the inliner.
  bool IsWhole = Phase == ThinOrFullLTOPhase::FullLTOPostLink;
  Pass.Opts.BeforeLink = isBeforeLink(Phase) || IsWhole;
  Pass.Opts.FencesFollow = !Pass.Opts.BeforeLink;
  if (IsWhole)
    return retryWaiting(M, MAM, Pass);
  if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink) {
    PreservedAnalyses Kept = retry(M, MAM, Pass, M.getSourceFileName());
    Kept.intersect(keptUnless(dropImportedBodies(M, FAM)));
    return Kept;
  }

  if (Opts.Enable && Opts.Dot && Pass.Inactive.empty())
    createModuleToFunctionPassAdaptor(DotPass{{}, Opts}).run(M, MAM);
  Pass.LinkFollows =
      Phase == ThinOrFullLTOPhase::ThinLTOPreLink && Pass.Inactive.empty();
  PreservedAnalyses Kept = Opts.Enable || hasOwnOptions(M, Opts)
                               ? Pass.run(M, MAM)
                               : PreservedAnalyses::all();
  forgetMainFile(M);
  if (isBeforeLink(Phase))
    prepareLink(M, FAM, *this);
  return Kept;
}

PreservedAnalyses FencePass::run(Module &M, ModuleAnalysisManager &MAM) const {
  FunctionAnalysisManager &FAM =
      MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function &F : M) {
    F.removeFnAttr(PostponedMark);
    Changed |= !isBeforeLink(Phase) && settleAddresses(F, FAM);
    for (auto Finish : {fenceProducts, widenMasks})
      Changed |= Finish(F);
  }
  return keptUnless(Changed);
}

} // namespace polyloom
