// The pipeline, from IR to IR.

#include "Files.h"
#include "Offload.h"
#include "Passes.h"
#include "Remarks.h"

#include "polyloom/Dispatch/Dispatch.h"
#include "polyloom/Rewrite/Rewrite.h"
#include "polyloom/Search/Scheduler.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

namespace {

/// A new version that waits to be installed.
struct Pending {
  Version New;
  Placement Where;
  DebugLoc Loc;
  bool OnGpu = false;
};

class FunctionOptimizer {
public:
  FunctionOptimizer(Function &F, FunctionAnalysisManager &FAM,
                    ProfileSummaryInfo &Heat, const Options &Opts,
                    Remarks &Report, uint64_t &Transformed)
      : F(F), FAM(FAM), Heat(Heat), Opts(Opts), Report(Report),
        Transformed(Transformed),
        Target(Machine::of(F, FAM.getResult<TargetIRAnalysis>(F), Opts)) {}

  /// Returns whether the function changed.
  bool run();
  bool isThreadPlatform() const { return Target.IsThreadPlatform; }

private:
  void optimize(Scop &S, const Placement &Where);
  void addCpuVersion(Scop &S, const Placement &Where, Decision &Order);
  bool isCold(const Placement &Where);
  auto dropped(const Scop &S) {
    return [&](const Failure &Why) {
      Report.note(S.Loc, "Dropped", "a schedule was dropped: " + Why.str());
    };
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  ProfileSummaryInfo &Heat;
  const Options &Opts;
  Remarks &Report;
  uint64_t &Transformed;
  Machine Target;
  IslContext Isl{Opts.Budget, Opts.FunctionBudget};
  JScopFiles Files{F, FAM, Opts, Isl};
  std::vector<Pending> Versions;
};

} // namespace

bool FunctionOptimizer::isCold(const Placement &Where) {
  if (!Heat.hasProfileSummary() || !F.getEntryCount())
    return false;
  Function &Copy = *Where.Exit->getParent();
  Copy.setEntryCount(F.getEntryCount().value());
  BlockFrequencyInfo &Counts = FAM.getResult<BlockFrequencyAnalysis>(Copy);
  return all_of(Where.Latches, [&](Instruction *Latch) {
    return Heat.isColdBlock(Latch->getParent(), &Counts);
  });
}

void FunctionOptimizer::optimize(Scop &S, const Placement &Where) {
  if (Constraints(Opts).MayKeepOldLoops && isCold(Where))
    return Report.missed(S.Loc, "Cold",
                         "the profile shows that it hardly runs");
  if (!Target.CanReport && (Opts.Verify || Opts.Profile))
    return Report.missed(S.Loc, "Freestanding",
                         "reporting on it at run time needs the C library");
  if (!Target.HasHeap && (needsRowCheck(S) || Opts.Verify))
    return Report.missed(S.Loc, "Freestanding",
                         "checking it at run time needs the C library's heap");

  Isl.phase("normalization", [&] {
    applyRewrites(S, *F.getParent(), [&](const Rewrite &Step) {
      return Step.InJScop1 || !Opts.keepsLoops();
    });
  });
  if (S.Statements.empty())
    return Report.missed(S.Loc, "NoEffect", "it has no effect");
  std::vector<Dependence> Deps =
      Isl.phase("dependence analysis", [&] { return computeDependences(S); });
  if (std::optional<Decision> Imported =
          Files.exchange(S, Where, Deps, Target)) {
    if (Opts.RunOn != Processor::Cpu)
      Report.notOffloaded(S.Loc, "its schedule comes from a JScop file");
    return addCpuVersion(S, Where, *Imported);
  }
  Decision Order = chooseSchedule(S, Deps, Target, Opts, Isl, dropped(S));
  uint64_t Rank = Transformed;
  addCpuVersion(S, Where, Order);
  if (Opts.RunOn == Processor::Cpu || !Opts.CodeGen || Rank >= Opts.BisectLimit)
    return;
  Plan OnCpu = Order.Serial;
  if (!Order.Chosen.empty())
    OnCpu.Team = Order.Chosen.front().Team;
  // The version that is installed first is tried first.
  if (std::optional<Version> New =
          offload(S, Where, Deps, OnCpu, F, Target, Opts, Isl, Report)) {
    Versions.push_back({*New, Where, userLocation(S.Loc), /*OnGpu=*/true});
    Transformed = Rank + 1;
  }
}

void FunctionOptimizer::addCpuVersion(Scop &S, const Placement &Where,
                                      Decision &Order) {
  if (Order.Chosen.empty())
    return Report.missed(
        S.Loc, "NoGain",
        "no schedule is expected to be faster; -polyloom-force "
        "transforms it anyway");
  if (!Opts.CodeGen || Transformed >= Opts.BisectLimit)
    return Report.missed(S.Loc, "NoCodeGen",
                         Opts.CodeGen ? "it is past -polyloom-bisect-limit"
                                      : "-polyloom-codegen is off");
  std::deque<Ast> Code = buildLoops(S, Order, Isl, dropped(S));
  if (!Target.HasHeap &&
      any_of(make_second_range(Code.back().temporaries()),
             [](const Storage &Place) { return !Place.InRegisters; }))
    return Report.missed(S.Loc, "Freestanding",
                         "its scratch memory needs the C library's heap");
  Version New = Isl.phase("code generation", [&] {
    return emitVersion(S, Where, Order, Code, F.getName(), Opts);
  });
  Versions.push_back({New, Where, userLocation(S.Loc)});
  ++Transformed;
  Report.optimized(S, Order);
  for (const std::string &Reason : drop_begin(New.Reasons))
    Report.note(S.Loc, "Assumption", "the old loops run if " + Reason);
  if (Opts.Explain)
    Report.explain(S, Order, Code, New.Reasons);
}

bool FunctionOptimizer::run() {
  FunctionCopy Copy(F, FAM, Opts);
  for (const Miss &M :
       detectScops(Copy.get(), FAM, Isl, Opts, [&](Detected Found) {
         optimize(*Found.Model, Found.Where);
       }))
    Report.missed(M);
  Files.warnOfUnused();
  if (Versions.empty())
    return false;
  for (const Pending &P : reverse(Versions))
    install(P.New, P.Where, P.Loc,
            readableName(F) + (P.OnGpu ? " on the GPU" : ""), Opts);
  Copy.commit();
  unrollShortLoops(F, FAM);
  bool CallsLibrary = false, WritesGlobals = Opts.Profile || Opts.Verify;
  SmallVector<Function *> Added;
  for (const Pending &P : Versions) {
    Added.push_back(P.New.Body);
    Added.append(P.New.Callees);
    CallsLibrary |= P.New.UsesHeap;
    WritesGlobals |= P.New.UsesThreads || P.OnGpu;
  }
  joinParent(F, Added, Opts);
  for (Function *New : Added)
    cleanUp(*New, FAM);
  weakenAttributes(F, CallsLibrary, WritesGlobals);
  return true;
}

/// Why no nest of \p F is touched, or nothing.
static std::string exemptionOf(const Function &F, const Options &Opts) {
  if (F.hasOptNone() || F.hasOptSize())
    return "its function is compiled for size or without optimization; use -O2 "
           "or -O3";
  if (StringRef Why = Machine::unfitness(F); !Why.empty())
    return Why.str();
  if (F.hasFnAttribute(Attribute::StrictFP))
    return Refusal{Refusal::StrictFloatingPoint}.message(*F.getParent());
  if (F.isPresplitCoroutine() || F.hasGC() || F.callsFunctionThatReturnsTwice())
    return "its function is a coroutine, collects garbage or calls setjmp";
  if (!Opts.admits(F.getName()))
    return "-polyloom-only-func or -polyloom-skip-func excludes its function";
  return "";
}

PreservedAnalyses OptimizePass::run(Module &M, ModuleAnalysisManager &MAM) {
  FunctionAnalysisManager &FAM =
      MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  ProfileSummaryInfo &Heat = MAM.getResult<ProfileSummaryAnalysis>(M);
  bool Listening =
      M.getContext().getLLVMRemarkStreamer() ||
      M.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled(name());
  uint64_t Transformed = 0;
  bool LacksThreads = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    Remarks Report(*F);
    std::vector<Miss> Misses;
    std::string Exempt = Inactive.empty() ? exemptionOf(*F, Opts) : Inactive;
    if (!Exempt.empty()) {
      if (Listening)
        for (Loop *L : reverse(FAM.getResult<LoopAnalysis>(*F)))
          if (!L->isInnermost())
            Report.missed(locationOf(*L), "Inactive", Exempt);
    } else if (hasPlausibleNest(*F, FAM, Opts, Misses)) {
      FunctionOptimizer Optimizer(*F, FAM, Heat, Opts, Report, Transformed);
      Optimizer.run();
      LacksThreads |= Opts.Parallel && !Optimizer.isThreadPlatform() &&
                      !isInterruptHandler(*F);
    }
    for (const Miss &Each : Misses)
      Report.missed(Each);
    Report.flush(ReportsMisses);
  }
  if (LacksThreads && ReportsMisses)
    M.getContext().diagnose(DiagnosticInfoGeneric(
        "-polyloom-parallel needs a hosted build for Linux on x86 or AArch64; "
        "the code stays serial",
        DS_Warning));
  if (!Transformed)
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
