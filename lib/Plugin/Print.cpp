#include "Decider.h"
#include "Passes.h"
#include "Remarks.h"

#include "polyloom/Emit/Ast.h"
#include "polyloom/Rewrite/Rewrite.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

static std::string placeOf(const DebugLoc &Where) {
  DebugLoc Loc = userLocation(Where);
  return Loc ? formatv(" at {0}:{1}", Loc->getFilename(), Loc.getLine()).str()
             : "";
}

/// The model after all the rewrites that the options allow.
static void printModel(Scop &S, Module &M, PrintPass::Stage Shown,
                       const Options &Opts, IslContext &Isl, raw_ostream &OS) {
  Constraints Rules(Opts);
  Isl.phase("normalization", [&] {
    applyRewrites(S, M, [&](const Rewrite &Step) {
      return is_contained(Rules.Rewrites, Step.Name);
    });
  });
  if (Shown == PrintPass::Scops || S.Statements.empty())
    return Isl.phase("printing", [&] { S.print(OS); });
  std::vector<Dependence> Deps =
      Isl.phase("dependence analysis", [&] { return computeDependences(S); });
  Isl.phase("printing", [&] { printDependences(S, Deps, OS); });
}

static void printDecision(Scop &S, const Placement &Where,
                          PrintPass::Stage Shown, Decider &Plans,
                          IslContext &Isl, raw_ostream &OS) {
  auto Print = [&](auto Work) { Isl.phase("printing", Work); };
  auto Dropped = [&](const Failure &Why) {
    OS << "  // dropped: " << Why.str() << "\n";
  };
  std::optional<Decision> Order = Plans.decide(S, Where, Dropped);
  if (!Order)
    return Print([&] { S.print(OS); });
  OS << formatv("  // {0}; estimated gain {1:F2}\n", Order->summary(),
                Order->Serial.Gain);
  if (Shown == PrintPass::Schedule)
    return Print([&] { Order->print(S, OS); });
  if (Order->Chosen.empty())
    Order->Chosen = {Order->Serial};
  std::list<Ast> Code = buildLoops(S, *Order, Isl, Dropped);
  Print([&] { printLoops(*Order, Code, OS); });
}

/// All that it prints is YAML.
static void printPlans(Scop &S, const Placement &Where, StringRef Function,
                       StringRef Nest, Decider &Plans, const Options &Opts,
                       IslContext &Isl, raw_ostream &OS) {
  auto Dropped = [&](const Failure &Why) {
    OS << "# dropped: " << Why.str() << "\n";
  };
  std::optional<Decision> Order = Plans.decide(S, Where, Dropped);
  if (!Order)
    return;
  std::optional<Plan> Gpu;
  try {
    if (Opts.offloads())
      Gpu = Plans.mapToGpu(S, *Order);
  } catch (const Failure &Why) {
    Dropped(Why);
  }
  OS << Isl.phase("printing", [&] {
    return writePlans(Function, Nest, S, *Order, Gpu ? &*Gpu : nullptr);
  });
}

PreservedAnalyses PrintPass::run(Function &F, FunctionAnalysisManager &FAM) {
  std::vector<Miss> Misses;
  raw_ostream &OS = errs();
  if (admits(Opts, F) && hasPlausibleNest(F, FAM, Opts, Misses)) {
    // It shows what a compilation without LTO would decide.
    Opts.FencesFollow = true;
    Machine Target = Machine::of(F, FAM, Opts);
    IslContext Isl(Opts.Budget, Opts.FunctionBudget);
    PlanFile Given = loadPlans(F.getContext(), Opts);
    Decider Nests(F, FAM, Target, Opts, Given, Isl);
    FunctionCopy Copy(F, FAM, Opts);
    Nests.settleFusing(Copy.get());
    Misses = detectScops(Copy.get(), FAM, Isl, Opts, [&](Detected Found) {
      Scop &S = *Found.Model;
      std::string Text;
      raw_string_ostream Buffer(Text);
      if (Shown == Plans)
        printPlans(S, Found.Where, F.getName(), loopsNameOf(Found.Where, FAM),
                   Nests, Opts, Isl, Buffer);
      else if (Shown >= Schedule)
        printDecision(S, Found.Where, Shown, Nests, Isl, Buffer);
      else if (Shown != Detect)
        printModel(S, *F.getParent(), Shown, Opts, Isl, Buffer);
      OS << (Shown == Plans ? "# " : "") << "SCoP in '" << readableName(F)
         << "'" << placeOf(S.Loc) << ": " << Found.Where.Latches.size()
         << " loops, " << S.Statements.size() << " statements\n"
         << Text;
      return true;
    });
  }
  if (Shown == Detect)
    for (const Miss &M : Misses)
      OS << "Refused in '" << readableName(F) << "'"
         << placeOf(M.Why.Loc ? M.Why.Loc : M.Loc) << ": " << M.Why.name()
         << ": " << M.Why.message(*F.getParent()) << "\n";
  return PreservedAnalyses::all();
}

} // namespace polyloom
