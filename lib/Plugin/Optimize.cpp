// The pipeline, from IR to IR.

#include "Decider.h"
#include "Passes.h"
#include "Remarks.h"

#include "polyloom/Detect/ColdCode.h"
#include "polyloom/Detect/OtherFiles.h"
#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Emit/EmbeddedRuntime.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

constexpr const char *NoGain = "no schedule is expected to be faster; "
                               "-polyloom-force transforms it anyway";

namespace {

class FunctionOptimizer {
public:
  FunctionOptimizer(Function &F, FunctionAnalysisManager &FAM,
                    const Machine &Target, ProfileSummaryInfo &Heat,
                    const Options &Opts, const PlanFile &Given, Remarks &Report,
                    uint64_t &Transformed)
      : F(F), FAM(FAM), Heat(Heat), Opts(Opts), Report(Report),
        Transformed(Transformed), Target(Target),
        Plans(F, FAM, Target, Opts, Given, Isl) {}

  /// Appends its new functions to \p Added.
  void run(SmallVectorImpl<Function *> &Added);
  bool isThreadPlatform() const { return Target.IsThreadPlatform; }

private:
  void optimize(Scop &S, const Placement &Where);
  void transform(Scop &S, const Placement &Where, Decision &Order);
  std::list<Ast> loopsFor(Scop &S, Decision &Order);
  bool mayEmit() const {
    return Opts.CodeGen && Transformed < Opts.BisectLimit;
  }
  bool isCold(const Placement &Where);
  void keepFusing(Fusing &Settled);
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
  const Machine &Target;
  IslContext Isl{Opts.Budget, Opts.FunctionBudget};
  Decider Plans;
  /// They wait to be installed until all nests have been detected.
  std::vector<Dispatcher> Dispatchers;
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

/// From a Scop to its plans, their variants, and the dispatcher of those.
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

  if (std::optional<Decision> Order = Plans.decide(S, Where, dropped(S)))
    transform(S, Where, *Order);
  else if (S.Statements.empty())
    Report.missed(S.Loc, "NoEffect", "it has no effect");
}

/// From the plans of a nest to its variants, and to their dispatcher.
void FunctionOptimizer::transform(Scop &S, const Placement &Where,
                                  Decision &Order) {
  std::list<Ast> Code = loopsFor(S, Order);
  std::optional<GpuHost> Gpu;
  std::string NoGpu;
  try {
    if (Opts.offloads() && mayEmit())
      Gpu = emitGpuHost(S, Where, Plans.mapToGpu(S, Order), F.getName(),
                        nestName(userLocation(S.Loc), F), Opts, Isl);
  } catch (const Failure &Why) {
    NoGpu = Why.str();
  }

  if (Where.CallsNests && !Gpu)
    return Report.notOffloaded(S.Loc, NoGpu);

  auto Dispatch = [&] {
    std::vector<Variant> Variants =
        listVariants(S, Where, Order, Code, Gpu ? &*Gpu : nullptr);
    if (!Variants[0].isNew())
      return;
    Dispatchers.push_back(Isl.phase("code generation", [&] {
      return emitDispatcher(S, Where, Variants, Order.Timed, F.getName(), Opts);
    }));
    ++Transformed;
  };
  try {
    Dispatch();
  } catch (const LimitExceeded &Why) {
    if (!keepOnlyLead(Order, Code))
      throw;
    dropped(S)(Why);
    Dispatch();
  }

  if (!Code.empty()) {
    Report.optimized(S, Order, Dispatchers.back().Reasons);
    if (Opts.Explain)
      Report.explain(S, Order, Code, Dispatchers.back().Reasons);
  }
  if (Gpu)
    Report.optimized(S, {{}, {}, Gpu->Map}, Dispatchers.back().GpuReasons);
  else if (!NoGpu.empty())
    Report.notOffloaded(S.Loc, NoGpu);
}

/// The loops of each plan that stays chosen. If none does, a remark says why.
std::list<Ast> FunctionOptimizer::loopsFor(Scop &S, Decision &Order) {
  auto None = [&](StringRef Name, const char *Why) {
    Report.missed(S.Loc, Name, Why);
    Order.Chosen.clear();
    return std::list<Ast>();
  };
  if (Order.Chosen.empty())
    return None("NoGain", NoGain);
  if (!mayEmit())
    return None("NoCodeGen", Opts.CodeGen ? "it is past -polyloom-bisect-limit"
                                          : "-polyloom-codegen is off");
  std::list<Ast> Code = buildLoops(S, Order, Isl, dropped(S));
  if (!Target.HasHeap && any_of(Code, [](const Ast &Loops) {
        return any_of(make_second_range(Loops.temporaries()),
                      [](const Storage &Place) { return !Place.InRegisters; });
      }))
    return None("Freestanding",
                "its scratch memory needs the C library's heap");
  return Code;
}

/// Has all variants and the old loops fuse as \p Settled says, and no more.
void FunctionOptimizer::keepFusing(Fusing &Settled) {
  SmallPtrSet<const BasicBlock *, 32> Nests;
  for (const Dispatcher &D : Dispatchers)
    Nests.insert_range(D.Where.Blocks);
  if (!Settled.keepIn([&](const BasicBlock *BB) { return Nests.contains(BB); }))
    return;
  forbidFusing(F);
  for (const Dispatcher &D : Dispatchers) {
    forbidFusing(*D.Body);
    for (Function *Callee : D.Callees)
      forbidFusing(*Callee);
  }
}

/// Puts each after those whose results it may use.
static void sortByPlace(std::vector<Dispatcher> &Dispatchers, Function &F) {
  DenseMap<const BasicBlock *, unsigned> Order;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    Order.try_emplace(BB, Order.size());
  stable_sort(Dispatchers, [&](const Dispatcher &A, const Dispatcher &B) {
    return Order.lookup(A.Where.Entry->getParent()) <
           Order.lookup(B.Where.Entry->getParent());
  });
}

void FunctionOptimizer::run(SmallVectorImpl<Function *> &Added) {
  if (Plans.leavesStreams() && onlyStreams(F, FAM)) {
    for (Loop *L : reverse(FAM.getResult<LoopAnalysis>(F)))
      if (!L->isInnermost() && !getBooleanLoopAttribute(L, VisitedLoop))
        Report.missed(locationOf(*L), "NoGain", NoGain);
    return;
  }
  FunctionCopy Copy(F, FAM, Opts);
  std::optional<Fusing> Settled = Plans.settleFusing(Copy.get());
  for (const Miss &M :
       detectScops(Copy.get(), FAM, Isl, Opts, [&](Detected Found) {
         size_t Before = Dispatchers.size();
         optimize(*Found.Model, Found.Where);
         return Dispatchers.size() > Before || !mayEmit();
       }))
    Report.missed(M);
  Plans.warnOfUnused();
  if (Dispatchers.empty())
    return;
  sortByPlace(Dispatchers, Copy.get());
  for (const Dispatcher &D : reverse(Dispatchers)) {
    DebugLoc Loc = userLocation(D.Loc);
    install(D, Loc, nestName(Loc, F), Opts);
  }
  Copy.commit();
  if (Settled)
    keepFusing(*Settled);
  finishFunction(F, Dispatchers, FAM, Opts);
  for (const Dispatcher &D : Dispatchers) {
    Added.append(D.Callees);
    Added.push_back(D.Body);
  }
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
  if (Opts.skipsColdCode() && isInlinedEverywhere(F))
    return "the file of 'main' has inlined all its calls of this function";
  return "";
}

PreservedAnalyses OptimizePass::run(Module &M, ModuleAnalysisManager &MAM) {
  FunctionAnalysisManager &FAM =
      MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  ProfileSummaryInfo &Heat = MAM.getResult<ProfileSummaryAnalysis>(M);
  bool Listening =
      M.getContext().getLLVMRemarkStreamer() ||
      M.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled(name());
  PlanFile Given = loadPlans(M.getContext(), Opts);
  warnOfStrayPlans(M, Given, Opts);
  uint64_t Transformed = 0;
  SmallVector<Function *> Added;
  bool LacksThreads = false;
  // Reading a processor's model takes as long as a simple nest does.
  DenseMap<std::pair<AttributeSet, CallingConv::ID>, Machine> Targets;
  for (Function *F : optimizationOrder(M, FAM, Opts)) {
    if (F->isDeclarationForLinker() || isImported(*F) || !Takes(*F))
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
      auto [Target, IsNew] = Targets.try_emplace(
          {F->getAttributes().getFnAttrs(), F->getCallingConv()});
      if (IsNew)
        Target->second = Machine::of(*F, FAM, Opts);
      FunctionOptimizer Optimizer(*F, FAM, Target->second, Heat, Opts, Given,
                                  Report, Transformed);
      Optimizer.run(Added);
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
  mergeTwins(Added, FAM);
  linkSharedRuntime(M);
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
