// Draws the control flow of a function, with its Scops and refusals.

#include "Files.h"
#include "Passes.h"
#include "Remarks.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

/// \p Text as a string of DOT in which only new lines have a meaning.
static std::string label(const Twine &Text) {
  std::string Result = "\"";
  for (char C : Text.str()) {
    if (is_contained({'"', '\\', '\n'}, C))
      Result += '\\';
    Result += C == '\n' ? "n" : C == '&' ? "&amp;" : std::string(1, C);
  }
  return Result + '"';
}

static std::string lineOf(const DebugLoc &Where) {
  DebugLoc Loc = userLocation(Where);
  return Loc && Loc.getLine() ? formatv(" at line {0}", Loc.getLine()).str()
                              : "";
}

/// The blocks of a Scop's loops, and those on the ways from one to another.
static SmallVector<BasicBlock *> blocksOf(const Placement &Where) {
  df_iterator_default_set<BasicBlock *> After, Before;
  After.insert(Where.Exit);
  Before.insert(Where.Entry->getParent());
  SmallVector<BasicBlock *> Reached, Blocks;
  for (BasicBlock *BB : depth_first_ext(Where.Entry->getSuccessor(0), After))
    Reached.push_back(BB);
  for (Instruction *Latch : Where.Latches)
    for (BasicBlock *BB : inverse_depth_first_ext(Latch->getParent(), Before))
      if (is_contained(Reached, BB))
        Blocks.push_back(BB);
  return Blocks;
}

PreservedAnalyses DotPass::run(Function &F, FunctionAnalysisManager &FAM) {
  if (!admits(Opts, F) || F.isDeclarationForLinker() ||
      FAM.getResult<LoopAnalysis>(F).empty())
    return PreservedAnalyses::all();
  std::vector<Miss> Misses;
  std::optional<FunctionCopy> Copy;
  if (hasPlausibleNest(F, FAM, Opts, Misses))
    Copy.emplace(F, FAM, Opts);
  Function &Shown = Copy ? Copy->get() : F;
  DenseMap<const BasicBlock *, unsigned> Number;
  for (BasicBlock &BB : Shown)
    Number.try_emplace(&BB, Number.size());

  std::string Text;
  raw_string_ostream OS(Text);
  OS << "digraph {\n  label=" << label("SCoPs in " + readableName(F))
     << "\n  labelloc=t\n  node [shape=box style=filled fillcolor=white]\n";
  IslContext Isl(Opts.Budget, Opts.FunctionBudget);
  if (Copy)
    Misses = detectScops(Shown, FAM, Isl, Opts, [&](Detected Found) {
      OS << "  subgraph cluster" << Number[Found.Where.Entry->getParent()]
         << " {\n    style=filled fillcolor=palegreen label="
         << label("SCoP" + lineOf(Found.Model->Loc)) << "\n   ";
      for (BasicBlock *BB : blocksOf(Found.Where))
        OS << " b" << Number[BB];
      OS << "\n  }\n";
      return true;
    });

  LoopInfo &LI = FAM.getResult<LoopAnalysis>(Shown);
  for (BasicBlock &BB : Shown) {
    std::string Name =
        BB.hasName() ? BB.getName().str() : formatv("block {0}", Number[&BB]);
    OS << "  b" << Number[&BB] << " [";
    if (LI.isLoopHeader(&BB)) {
      DebugLoc Loc = locationOf(*LI.getLoopFor(&BB));
      Name += "\nloop" + lineOf(Loc);
      auto Found = find_if(Misses, [&](auto &M) { return M.Loc == Loc; });
      if (Loc && Found != Misses.end()) {
        Name += "\nrefused: " + Found->Why.message(*F.getParent());
        OS << "fillcolor=mistyrose ";
      }
    }
    OS << "label=" << label(Name) << "]\n";
    for (BasicBlock *Next : successors(&BB))
      OS << "  b" << Number[&BB] << " -> b" << Number[Next] << "\n";
  }
  writeFile(F.getContext(), "polyloom." + fileNameOf(F) + ".dot", Text + "}\n");
  return PreservedAnalyses::all();
}

} // namespace polyloom
