#include "Optimize.h"

#include "Decider.h"

#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// How many times its budgets a function gets that a profile shows to be hot.
constexpr uint64_t HotBudgets = 4;

static std::string noGain(StringRef Why) {
  return ("no schedule is expected to be faster" +
          Twine(Why.empty() ? "" : ": ") + Why +
          "; -polyloom-force transforms it anyway")
      .str();
}

namespace {

class FunctionOptimizer {
public:
  FunctionOptimizer(Function &F, FunctionAnalysisManager &FAM,
                    const Machine &Target, const Options &Opts,
                    const FunctionWork &Work, ModuleWork &Shared)
      : F(F), FAM(FAM), Opts(Opts), Work(Work), Shared(Shared),
        Report(Work.Report), Target(Target),
        Plans(F, FAM, Target, Opts, Shared.Given, Isl) {}

  void run();

private:
  void optimize(Scop &S, const Placement &Where);
  void transform(Scop &S, const Placement &Where, Decision &Order);
  void describeLast(const Scop &S, const Decision &Order, const Plan *Gpu);
  std::list<Ast> loopsFor(Scop &S, Decision &Order);
  bool mayEmit() const {
    return Opts.CodeGen && Shared.Transformed < Opts.BisectLimit;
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
  const Options &Opts;
  const FunctionWork &Work;
  ModuleWork &Shared;
  Remarks &Report;
  const Machine &Target;
  uint64_t Budgets = Work.Guided.isHot() ? HotBudgets : 1;
  IslContext Isl{Budgets * Opts.Budget, Budgets * Opts.FunctionBudget};
  Decider Plans;
  /// They wait to be installed until all nests have been detected.
  std::vector<Dispatcher> Dispatchers;
};

} // namespace

bool FunctionOptimizer::isCold(const Placement &Where) {
  if (!Shared.Heat.hasProfileSummary() || !F.getEntryCount())
    return false;
  Function &Copy = *Where.Exit->getParent();
  Copy.setEntryCount(F.getEntryCount().value());
  BlockFrequencyInfo &Counts = FAM.getResult<BlockFrequencyAnalysis>(Copy);
  return all_of(Where.Latches, [&](Instruction *Latch) {
    return Shared.Heat.isColdBlock(Latch->getParent(), &Counts);
  });
}

/// From a Scop to its plans, their variants, and the dispatcher of those.
void FunctionOptimizer::optimize(Scop &S, const Placement &Where) {
  if (Constraints(Opts).MayKeepOldLoops && isCold(Where))
    return Report.missed(S.Loc, "Cold",
                         "the profile shows that it hardly runs");
  if (!Target.CanReport && (Opts.Verify || Opts.Profile))
    return Report.missed(
        S.Loc, "Freestanding",
        "reporting on it at run time needs the C library of Linux");
  if (!Target.HasHeap && (needsRowCheck(S) || Opts.Verify))
    return Report.missed(S.Loc, "Freestanding",
                         "checking it at run time needs the C library's heap");

  if (!Work.Guided.Sizes.empty())
    if (auto Seen = Work.Guided.Sizes.find(loopsNameOf(Where, FAM));
        Seen != Work.Guided.Sizes.end()) {
      S.SeenSize = Seen->second;
      Report.note(S.Loc, "Guided",
                  "planned for loops of about " +
                      std::to_string(int64_t(Seen->second)) +
                      " iterations, as the profile has them");
    }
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
    ++Shared.Transformed;
  };
  try {
    Dispatch();
  } catch (const LimitExceeded &Why) {
    if (!keepOnlyLead(Order, Code))
      throw;
    dropped(S)(Why);
    Dispatch();
  }

  if (!Opts.PlanExport.empty())
    Shared.PlanText += Plans.asText(S, Order, Gpu ? &Gpu->Map : nullptr);
  if (Opts.Profile && (Gpu || !Code.empty()))
    describeLast(S, Order, Gpu ? &Gpu->Map : nullptr);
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

/// Tells the last dispatcher what its profile is to say of it.
void FunctionOptimizer::describeLast(const Scop &S, const Decision &Order,
                                     const Plan *Gpu) {
  Dispatcher &D = Dispatchers.back();
  D.Facts = locatedAt(Work.Facts, userLocation(S.Loc));
  D.Facts.Loops = loopsNameOf(D.Where, FAM);
  D.Facts.Optimized = true;
  D.Facts.Verdict = Order.Chosen.empty() ? "" : Order.summary();
  if (Gpu)
    D.Facts.Verdict += (Order.Chosen.empty() ? "" : "; ") + Gpu->description();
  D.Facts.Gain = Order.Serial.Gain;
  if (!D.Record)
    return;
  // Plans are for the code as it is before a link.
  if (!D.Facts.Hash.empty())
    D.VariantPlans = Plans.plansAsText(S, Order, Gpu);
  D.VariantPlans.resize(D.VariantNames.size());
  D.Facts.Variants = int64_t(D.VariantNames.size()) - 1;
}

/// The loops of each plan that stays chosen. If none does, a remark says why.
std::list<Ast> FunctionOptimizer::loopsFor(Scop &S, Decision &Order) {
  auto None = [&](StringRef Name, const std::string &Why) {
    Report.missed(S.Loc, Name, Why);
    Order.Chosen.clear();
    return std::list<Ast>();
  };
  if (Order.Chosen.empty())
    return None("NoGain", noGain(Order.Bottleneck));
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
    insertAll(Nests, D.Where.Blocks);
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

void FunctionOptimizer::run() {
  if (Plans.leavesStreams() && onlyStreams(F, FAM)) {
    for (Loop *L : reverse(FAM.getResult<LoopAnalysis>(F)))
      if (!L->isInnermost() && !getBooleanLoopAttribute(L, VisitedLoop))
        Report.missed(
            locationOf(*L), "NoGain",
            noGain("it passes once over its arrays, which LLVM does as well"));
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
    Shared.Added.append(D.Callees);
    Shared.Added.push_back(D.Body);
  }
}

void optimizeNests(Function &F, FunctionAnalysisManager &FAM,
                   const Machine &Target, const Options &Opts,
                   const FunctionWork &Work, ModuleWork &Shared) {
  FunctionOptimizer(F, FAM, Target, Opts, Work, Shared).run();
}

} // namespace polyloom
