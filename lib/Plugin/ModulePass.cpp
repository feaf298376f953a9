// Goes through the functions of a module, and through the options of each.

#include "Decider.h"
#include "Optimize.h"
#include "OwnOptions.h"
#include "Passes.h"

#include "polyloom/Detect/ColdCode.h"
#include "polyloom/Detect/OtherFiles.h"
#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Dispatch/LoopTimers.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace polyloom {

/// Why no nest of \p F is touched, or nothing.
static std::string exemptionOf(const Function &F, const Options &Opts,
                               const Guidance &Guided) {
  if (!Opts.Enable)
    return "its options have enable=false";
  if (F.hasOptNone() || F.hasOptSize())
    return "its function is compiled for size or without optimization; use -O2 "
           "or -O3";
  if (StringRef Why = Machine::unfitness(F); !Why.empty())
    return Why.str();
  if (F.hasFnAttribute(Attribute::StrictFP))
    return Refusal{Refusal::StrictFloatingPoint}.message(*F.getParent());
  if (F.isPresplitCoroutine() || F.hasGC() || F.callsFunctionThatReturnsTwice())
    return "its function is a coroutine, collects garbage or calls setjmp";
  if (!admits(Opts, F))
    return "-polyloom-only-func or -polyloom-skip-func excludes its function";
  if (Opts.skipsColdCode() && isInlinedEverywhere(F))
    return "the file of 'main' has inlined all its calls of this function";
  if (Guided.isCold() && !Opts.Force)
    return "the profile shows that its function hardly runs";
  return "";
}

namespace {
class ModuleOptimizer {
public:
  ModuleOptimizer(const OptimizePass &Pass, Module &M,
                  ModuleAnalysisManager &MAM)
      : Pass(Pass), M(M),
        FAM(MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager()),
        Shared{MAM.getResult<ProfileSummaryAnalysis>(M),
               loadPlans(M.getContext(), Pass.Opts)},
        Profile(M, Pass.Opts) {}

  /// Returns whether it has added any code.
  bool run();

private:
  const Machine &targetFor(Function &F, const Options &Opts);
  /// Returns whether \p F is not exempt.
  bool optimize(Function &F, const Options &Opts, const FunctionWork &Work);
  void optimize(Function &F);

  const OptimizePass &Pass;
  Module &M;
  FunctionAnalysisManager &FAM;
  ModuleWork Shared;
  Guide Profile;
  bool Listening = Remarks::showsMisses(M.getContext()), LacksThreads = false;
  bool MayHaveTags = hasOwnOptions(M, Pass.Opts);
  /// Reading a processor's model takes as long as a simple nest does.
  std::map<std::string,
           DenseMap<std::pair<AttributeSet, CallingConv::ID>, Machine>>
      Targets;
  /// Timers come last, so that they change nothing about any other nest.
  std::vector<std::tuple<Function *, NestFacts, Remarks>> ToTime;
};
} // namespace

const Machine &ModuleOptimizer::targetFor(Function &F, const Options &Opts) {
  auto [Target, IsNew] = Targets[Opts.OwnText].try_emplace(
      {F.getAttributes().getFnAttrs(), F.getCallingConv()});
  if (IsNew)
    Target->second = Machine::of(F, FAM, Opts);
  return Target->second;
}

bool ModuleOptimizer::optimize(Function &F, const Options &Opts,
                               const FunctionWork &Work) {
  std::vector<Miss> Misses;
  std::string Exempt =
      Pass.Inactive.empty() ? exemptionOf(F, Opts, Work.Guided) : Pass.Inactive;
  if (!Exempt.empty()) {
    if (Listening || Opts.Profile)
      for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
        if (auto Has =
                [&](Loop *Any) {
                  return Any && ownOptionsOf(*Any).value_or("") == Opts.OwnText;
                };
            Has(L) && (!L->isInnermost() || !Opts.OwnText.empty()) &&
            !Has(L->getParentLoop()) &&
            !getBooleanLoopAttribute(L, VisitedLoop))
          Work.Report.missed(locationOf(*L), "Inactive", Exempt);
  } else if (hasPlausibleNest(F, FAM, Opts, Misses)) {
    const Machine &Target = targetFor(F, Opts);
    optimizeNests(F, FAM, Target, Opts, Work, Shared);
    LacksThreads |=
        Opts.Parallel && !Target.IsThreadPlatform && !isInterruptHandler(F);
  }
  for (const Miss &Each : Misses)
    Work.Report.missed(Each);
  return Exempt.empty();
}

void ModuleOptimizer::optimize(Function &F) {
  Remarks Report(F);
  FunctionWork Work{Report};
  std::vector<Options> All =
      MayHaveTags ? optionsIn(F, FAM, Pass.Opts) : std::vector{Pass.Opts};
  erase_if(All, [](const Options &Opts) {
    return !Opts.Enable && Opts.OwnText.empty();
  });
  bool IsProfiled = any_of(All, std::mem_fn(&Options::Profile));
  if (IsProfiled || !Pass.Opts.ProfilePath.empty())
    Work.Guided = Profile.forFunction(Work.Facts = factsOf(F));
  if (Pass.IsSecondTry)
    Work.Facts.Hash.clear();
  bool IsTaken = false;
  for (const Options &Opts : All)
    IsTaken |= optimize(F, Opts, Work);
  // Only its place tells whether a loop has had its verdict.
  if ((Listening || IsProfiled) && IsTaken && F.getSubprogram())
    for (const Miss &Each : singleLoopsOf(F, FAM))
      if (!Report.causeAt(Each.Loc))
        Report.missed(Each);
  // Timers would keep a link from optimizing these loops.
  if (IsProfiled && (Pass.IsSecondTry || !Pass.Opts.BeforeLink) &&
      Machine::unfitness(F).empty() &&
      !FAM.getResult<LoopAnalysis>(F).empty() && targetFor(F, All[0]).CanReport)
    ToTime.emplace_back(&F, Work.Facts, Report);
  Report.flush(/*IsFinal=*/!Pass.LinkFollows);
}

bool ModuleOptimizer::run() {
  warnOfStrayPlans(M, Shared.Given, Pass.Opts);
  tagLoops(M, Pass.Opts, /*Reports=*/true);
  for (Function *F : optimizationOrder(M, FAM, Pass.Opts))
    if (!F->isDeclarationForLinker() && !isImported(*F) && Pass.Takes(*F))
      optimize(*F);
  if (!Pass.Opts.PlanExport.empty())
    exportPlans(M.getContext(), Pass.Opts, Shared.PlanText);
  if (LacksThreads && !Pass.IsSecondTry)
    emitWarning(M.getContext(),
                "-polyloom-parallel needs a hosted build for x86 or AArch64; "
                "the code stays serial");
  bool Changed = Shared.Transformed;
  for (const auto &Each : ToTime)
    Changed |= addLoopTimers(
        *std::get<Function *>(Each), FAM,
        [&](const Loop &L) -> std::optional<NestFacts> {
          std::optional<std::string> Why =
              std::get<Remarks>(Each).causeAt(locationOf(L));
          if (!Why)
            return std::nullopt;
          NestFacts Facts =
              locatedAt(std::get<NestFacts>(Each), userLocation(locationOf(L)));
          Facts.Verdict = *Why;
          return Facts;
        });
  if (Changed) {
    mergeTwins(Shared.Added, FAM);
    linkSharedRuntime(M);
  }
  return Changed;
}

PreservedAnalyses OptimizePass::run(Module &M, ModuleAnalysisManager &MAM) {
  if (!ModuleOptimizer(*this, M, MAM).run())
    return PreservedAnalyses::all();
  // New functions make it stale, and no later pass asks for it again. Without
  // it, LLVM would compile the module's other loops differently.
  if (MAM.getCachedResult<GlobalsAA>(M)) {
    PreservedAnalyses Stale = PreservedAnalyses::none();
    Stale.abandon<GlobalsAA>();
    MAM.invalidate(M, Stale);
    MAM.getResult<GlobalsAA>(M);
  }
  return PreservedAnalyses::none();
}

PreservedAnalyses ErrorPass::run(Module &M, ModuleAnalysisManager &) {
  M.getContext().emitError("polyloom: " + Message);
  return PreservedAnalyses::all();
}

} // namespace polyloom
