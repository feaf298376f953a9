#include "Passes.h"
#include "Remarks.h"

#include "polyloom/Emit/Ast.h"
#include "polyloom/Rewrite/Rewrite.h"
#include "polyloom/Search/Scheduler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

static std::string placeOf(const DebugLoc &Where) {
  DebugLoc Loc = userLocation(Where);
  return Loc ? formatv(" at {0}:{1}", Loc->getFilename(), Loc.getLine()).str()
             : "";
}

static void printScop(Scop &S, Module &M, PrintPass::Stage Shown,
                      const Machine &Target, const Options &Opts,
                      IslContext &Isl, raw_ostream &OS) {
  auto Print = [&](auto Work) { Isl.phase("printing", Work); };
  if (Shown == PrintPass::Detect)
    return;
  Isl.phase("normalization", [&] {
    applyRewrites(S, M, [&](const Rewrite &Step) {
      return Step.InJScop1 || !Opts.keepsLoops();
    });
  });
  if (Shown == PrintPass::Scops || S.Statements.empty())
    return Print([&] { S.print(OS); });
  std::vector<Dependence> Deps =
      Isl.phase("dependence analysis", [&] { return computeDependences(S); });
  if (Shown == PrintPass::Deps)
    return Print([&] { printDependences(S, Deps, OS); });
  auto Dropped = [&](const Failure &Why) {
    OS << "  // dropped: " << Why.str() << "\n";
  };
  Decision Order = chooseSchedule(S, Deps, Target, Opts, Isl, Dropped);
  OS << formatv("  // {0}; estimated gain {1:F2}\n", Order.summary(),
                Order.Serial.Gain);
  if (Shown == PrintPass::Schedule)
    return Print([&] { Order.print(S, OS); });
  if (Order.Chosen.empty())
    Order.Chosen = {Order.Serial};
  std::deque<Ast> Code = buildLoops(S, Order, Isl, Dropped);
  Print([&] { printLoops(Order, Code, OS); });
}

PreservedAnalyses PrintPass::run(Function &F, FunctionAnalysisManager &FAM) {
  std::vector<Miss> Misses;
  raw_ostream &OS = errs();
  if (Opts.admits(F.getName()) && hasPlausibleNest(F, FAM, Opts, Misses)) {
    Machine Target = Machine::of(F, FAM.getResult<TargetIRAnalysis>(F), Opts);
    IslContext Isl(Opts.Budget, Opts.FunctionBudget);
    FunctionCopy Copy(F, FAM, Opts);
    Misses = detectScops(Copy.get(), FAM, Isl, Opts, [&](Detected Found) {
      Scop &S = *Found.Model;
      std::string Text;
      raw_string_ostream Buffer(Text);
      size_t Loops = Found.Where.Latches.size();
      printScop(S, *F.getParent(), Shown, Target, Opts, Isl, Buffer);
      OS << "SCoP in '" << readableName(F) << "'" << placeOf(S.Loc) << ": "
         << Loops << " loops, " << S.Statements.size() << " statements\n"
         << Text;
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
