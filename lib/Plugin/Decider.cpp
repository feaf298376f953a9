#include "Decider.h"

#include "Guidance.h"
#include "Remarks.h"

#include "polyloom/Emit/GpuHost.h"
#include "polyloom/Model/InPlace.h"
#include "polyloom/Rewrite/Rewrite.h"
#include "polyloom/Search/Import.h"
#include "polyloom/Search/Mapper.h"
#include "polyloom/Search/Scheduler.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace polyloom {

PlanFile loadPlans(LLVMContext &Context, const Options &Opts) {
  try {
    if (!Opts.PlanPath.empty())
      return PlanFile(readFile(Opts.PlanPath));
  } catch (const Failure &Why) {
    Context.emitError("polyloom: " + Opts.PlanPath + ": " + Why.str());
  }
  return {};
}

static void warnAboutPlans(LLVMContext &Context, const Options &Opts,
                           const Twine &What) {
  emitWarning(Context, "polyloom: " + Opts.PlanPath + ": " + What);
}

void warnOfStrayPlans(const Module &M, const PlanFile &Given,
                      const Options &Opts) {
  if (!Opts.PlanPath.empty() && Given.headers().empty())
    warnAboutPlans(M.getContext(), Opts, "no plan was read from it");
  for (const PlanFile::Header &H : Given.headers())
    if (const Function *F = M.getFunction(H.Function);
        H.isFor(unitOf(M)) && (!F || F->isDeclaration()))
      warnAboutPlans(M.getContext(), Opts,
                     "there is no function '" + H.Function + "' to plan");
}

void exportPlans(LLVMContext &Context, const Options &Opts, StringRef Text) {
  const std::string &Path = Opts.PlanExport;
  if (!sys::fs::is_regular_file(Path))
    writeFile(Context, Path, Text);
  else if (auto Old = MemoryBuffer::getFile(Path);
           !Old || (*Old)->getBuffer() != Text)
    emitWarning(Context, "polyloom: " + Path +
                             " may have been edited, so it is kept; remove it "
                             "to export anew");
}

void Decider::refuse(const Twine &Path, const Twine &Why) const {
  F.getContext().emitError("polyloom: " + Path + ": " + Why);
}

bool Decider::isForThis(const PlanFile::Header &H) const {
  return H.Function == F.getName() && H.isFor(unitOf(*F.getParent()));
}

bool Decider::leavesStreams() const {
  return Constraints(Opts).MayKeepOldLoops && Target.Wider.empty() &&
         !Opts.Parallel && !Opts.offloads() && !Opts.keepsLoops() &&
         !Opts.Trace && Opts.PlanPath.empty();
}

std::optional<Fusing> Decider::settleFusing(Function &Copy) const {
  bool IsTimed = Constraints(Opts).MayTime && Target.HasClock;
  if (Opts.keepsLoops() ||
      (!IsTimed && Target.Wider.empty() && !Opts.Parallel) ||
      (Target.HasFma && !Opts.FencesFollow))
    return std::nullopt;
  return Fusing(Copy, Target.HasFma);
}

void Decider::importFromPolly(const Scop &S, const Decision &SoFar,
                              Constraints &Rules, std::string &Path) {
  std::list<PollyFile> &All = Files.ofPolly();
  Path = All.front().Path;
  try {
    Isl.phase("importing", [&] {
      std::vector<Timing> Times = timesFromPolly(
          S, SoFar.Deps, is_contained(SoFar.Rewrites, "eliminate-dead-code"),
          All);
      Path = Times.empty() ? "" : Times[0].Path;
      if (!Times.empty())
        importSchedule(S, SoFar.Deps, Times, Target, Rules);
    });
  } catch (const JScopError &Bad) {
    Path = Bad.Path;
    throw;
  }
}

std::optional<Decision>
Decider::decide(Scop &S, const Placement &Where,
                function_ref<void(const Failure &)> Dropped) {
  const std::string &Nest = Nests.emplace_back(loopsNameOf(Where, FAM));
  Constraints Rules(Opts);
  // The clock chooses before tables are surveyed, which a GPU's estimate needs.
  Rules.MayTime &= !Rules.MayOffload || S.Tables.empty();
  // The file that is to blame if the search fails.
  std::string Path;
  const PlanFile::Header *Text = nullptr;
  for (const PlanFile::Header &H : Given.headers())
    if (isForThis(H) && (H.Nest.empty() || H.Nest == Nest)) {
      Path = Opts.PlanPath + ": " + Nest + " of " + H.Function;
      if (std::exchange(Text, &H))
        return refuse(Path, "it has two documents"), std::nullopt;
    }
  if (Text && Text->Rewrites)
    Rules.Rewrites = *Text->Rewrites;
  Rules.MayDeclineRewrites &= !Text || !Text->Rewrites;
  bool IsPollys = !Text && Files.isLeftToPolly(Nest);
  // Its statements are closest to those of the source. An export needs all.
  if (IsPollys && !Opts.Export)
    for (const Rewrite &Step : allRewrites())
      if (!Step.OnlyRemovesWork)
        erase(Rules.Rewrites, Step.Name);

  auto Impose = [&](const Scop &New, const Decision &SoFar, Constraints &To) {
    std::string Import = Files.exchange(New, Nest);
    if (!Text && !Import.empty())
      Isl.phase("importing", [&] {
        importSchedule(New, SoFar.Deps, readJScop(New, readFile(Path = Import)),
                       Target, To);
      });
    if (IsPollys)
      importFromPolly(New, SoFar, To, Path);
    if (!Text)
      return;
    for (const std::string &Name : To.Rewrites)
      if (Text->Rewrites && !is_contained(SoFar.Rewrites, Name))
        throw Unsupported("the rewrite '" + Name + "' does not apply");
    Isl.phase("importing", [&] { Given.impose(*Text, New, To); });
    if (To.Mapping.value_or("") != "" && !Opts.offloads())
      throw Unsupported("a plan for a GPU needs -polyloom-target");
  };
  Trace Log(readableName(F), Nests.size() - 1, Target.Costs);
  try {
    Scop Source = S;
    Decision Order =
        choosePlans(S, *F.getParent(), Target, Rules, Isl,
                    {Impose, Dropped, Opts.Trace ? &Log : nullptr,
                     Opts.Profile || Remarks::showsMisses(F.getContext())});
    bool IsNew = !Order.Chosen.empty() && !Order.Chosen.back().Team &&
                 Order.Serial.Needs == InstructionSet::Own &&
                 !Order.Serial.OnTrial;
    Log.print(IsNew ? Order.Serial.Root : nullptr, errs());
    Mapping = Rules.Mapping;
    if (!Order.Chosen.empty() && !Opts.offloads() && Isl.hasRoom())
      try {
        Isl.phase("dependence analysis",
                  [&] { allowInPlace(S, Source, Order.Deps); });
      } catch (const LimitExceeded &) { // NOLINT(bugprone-empty-catch)
        // The remaining arrays must be apart.
      }
    return S.Statements.empty() ? std::nullopt : std::optional(Order);
  } catch (const JScopError &Bad) {
    refuse(Path, Bad.str());
  } catch (const Failure &Why) {
    if (Path.empty())
      throw;
    refuse(Path, Why.str());
  }
  return std::nullopt;
}

std::string Decider::asText(const Scop &S, const Decision &Order,
                            const Plan *Gpu) const {
  return writePlans(F.getName(), Nests.back(), S, Order, Gpu,
                    unitOf(*F.getParent()));
}

std::vector<std::string>
Decider::plansAsText(const Scop &S, const Decision &Order, bool HasGpu) const {
  Decision One = Order;
  One.Timed.reset();
  One.Short = {};
  auto Text = [&](std::vector<Plan> Plans) {
    for (Plan &P : Plans) {
      P.Sizes = {};
      P.OddStrides.clear();
      P.OnTrial = false;
    }
    One.Chosen = std::move(Plans);
    return asText(S, One, nullptr);
  };
  std::vector<std::string> All = {Text({})};
  All.resize(1 + HasGpu);
  for (const Plan &P : Order.Chosen)
    All.push_back(Text({P}));
  return All;
}

Plan Decider::mapToGpu(const Scop &S, const Decision &OnCpu) {
  if (Mapping == "")
    throw Unsupported("its schedule comes from a file");
  try {
    if (!Target.HasHeap)
      throw Unsupported("the GPU's runtime needs the C library's heap");
    screenForGpu(S, F, Opts);
    Plan Rival = OnCpu.Serial;
    if (!OnCpu.Chosen.empty())
      Rival.Team = OnCpu.Chosen.front().Team;
    Plan Map = chooseMapping(S, OnCpu.Deps, Rival, Target, Opts, Isl);
    if (Mapping &&
        Mapping != Isl.phase("printing", [&] { return writeMapping(S, Map); }))
      throw Unsupported("its plan for the GPU is not the one that the search "
                        "finds, and only that can run");
    return Map;
  } catch (const Failure &Why) {
    if (Mapping)
      refuse(Opts.PlanPath + ": " + Nests.back() + " of " + F.getName(),
             Why.str());
    throw;
  }
}

void Decider::warnOfUnused() {
  Files.warnOfUnused();
  for (const PlanFile::Header &H : Given.headers())
    if (isForThis(H) &&
        (H.Nest.empty() ? Nests.empty() : !is_contained(Nests, H.Nest)))
      warnAboutPlans(F.getContext(), Opts,
                     "a plan for " + H.Function + " is for no nest; it has " +
                         (Nests.empty() ? "none" : join(Nests, ", ")));
}

} // namespace polyloom
