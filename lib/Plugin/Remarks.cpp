#include "Remarks.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

static const char *const PassName = "polyloom";

DebugLoc userLocation(DebugLoc Loc) {
  auto InLibrary = [](const DILocation &At) {
    StringRef File = At.getFilename();
    if (At.getDirectory().starts_with("/rustc/"))
      return true;
    return File.contains("/include/c++/") || File.starts_with("/usr/") ||
           File.starts_with("/rustc/") || File.contains("/rustlib/");
  };
  while (Loc && Loc.getInlinedAt() && (InLibrary(*Loc) || !Loc.getLine()))
    Loc = Loc.getInlinedAt();
  return Loc;
}

std::string readableName(const Function &F) {
  return sourceName(F.getName(),
                    languageOf(*F.getParent()) == Language::Fortran);
}

bool admits(const Options &Opts, const Function &F) {
  return Opts.admits(F.getName(),
                     languageOf(*F.getParent()) == Language::Fortran);
}

std::string nestName(const DebugLoc &Loc, const Function &F) {
  return (Loc ? Loc->getFilename() + ":" + Twine(Loc.getLine())
              : Twine(F.getParent()->getSourceFileName()))
             .str() +
         " in " + readableName(F);
}

bool Remarks::showsMisses(LLVMContext &Context) {
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled(PassName);
}

bool Remarks::showsNotes(LLVMContext &Context) {
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(PassName);
}

void Remarks::optimized(const Scop &S, const Decision &Order,
                        ArrayRef<std::string> Reasons) {
  bool OnGpu = Order.Serial.isOnGpu();
  Entries.push_back(
      {Entry::Optimized,
       userLocation(S.Loc),
       "Optimized",
       "optimized loop nest in '" + readableName(F) + "': " + Order.summary(),
       {{"Verdict", Order.summary()}, {"Processor", OnGpu ? "gpu" : "cpu"}}});
  for (const SourceLoop &L : S.Loops)
    Covered.push_back(userLocation(L.Loc));
  if (!is_contained(Order.Serial.Summary, "imported"))
    note(S.Loc, "Estimate",
         formatv("estimated to run {0:F1} times as fast", Order.Serial.Gain));
  auto Assume = [&](StringRef Name, const std::string &Reason) {
    note(S.Loc, Name,
         (OnGpu ? "it runs on the CPU if " : "the old loops run if ") + Reason);
    Entries.back().Details = {{"Condition", Reason}};
  };
  // The first is the size test.
  if (showsNotes(F.getContext()))
    if (std::string Sizes = sizesOf(S, Order.Serial.Sizes); !Sizes.empty())
      Assume("SizeTest", Reasons[0] + ": " + Sizes);
  for (const std::string &Reason : Reasons.drop_front())
    Assume("Assumption", Reason);
}

void Remarks::missed(const DebugLoc &Loc, StringRef Name,
                     const std::string &Why) {
  Entries.push_back({Entry::Missed,
                     userLocation(Loc),
                     Name,
                     "loop nest not optimized: " + Why,
                     {{"Verdict", Why}},
                     userLocation(Loc)});
}

void Remarks::missed(const Miss &M) {
  DebugLoc Cause = userLocation(M.Why.Loc);
  missed(Cause && Cause.getLine() ? Cause : M.Loc, M.Why.name(),
         M.Why.message(*F.getParent()));
  Entries.back().Nest = userLocation(M.Loc);
  if (DebugLoc Nest = userLocation(M.Loc), At = Entries.back().Loc;
      Nest && At && Nest->getFile() == At->getFile() && Nest.getLine() &&
      Nest.getInlinedAt() == At.getInlinedAt() && Nest.getLine() < At.getLine())
    Entries.back().Details.emplace_back("NestLine", utostr(Nest.getLine()));
}

void Remarks::notOffloaded(const DebugLoc &Loc, const std::string &Why) {
  Entries.push_back({Entry::NotOffloaded, userLocation(Loc), "NotOffloaded",
                     "loop nest not offloaded: " + Why});
}

void Remarks::note(const DebugLoc &Loc, StringRef Name,
                   const std::string &Text) {
  Entries.push_back({Entry::Note, userLocation(Loc), Name, Text});
}

static bool isSamePlace(const DebugLoc &A, const DebugLoc &B) {
  return A && B && A.getLine() == B.getLine() && A.getCol() == B.getCol() &&
         A->getFilename() == B->getFilename();
}

std::optional<std::string> Remarks::causeAt(const DebugLoc &Loc) const {
  for (const Entry &E : Entries)
    if (E.K == Entry::Missed && isSamePlace(E.Nest, userLocation(Loc)))
      return E.Details.front().second;
  return std::nullopt;
}

void Remarks::flush(bool IsFinal) {
  auto Emit = [&](auto Remark, const Entry &E) {
    if (!Remark.isEnabled() && !F.getContext().getLLVMRemarkStreamer())
      return;
    bool IsOpen = E.K == Entry::Missed && !IsFinal;
    Remark << E.Text + (IsOpen ? " (so far; a link with the plugin tries again)"
                               : "")
           << DiagnosticInfoOptimizationBase::setExtraArgs();
    if (IsOpen)
      Remark << DiagnosticInfoOptimizationBase::Argument("Final",
                                                         StringRef("false"));
    for (const auto &[Key, Value] : E.Details)
      Remark << DiagnosticInfoOptimizationBase::Argument(Key, Value);
    // The file in a record may be relative to any folder.
    if (E.Loc && E.K != Entry::Note)
      Remark << DiagnosticInfoOptimizationBase::Argument("Folder",
                                                         E.Loc->getDirectory());
    if (E.K != Entry::Note)
      Remark << DiagnosticInfoOptimizationBase::Argument("SourceName",
                                                         readableName(F));
    F.getContext().diagnose(Remark);
  };
  const BasicBlock *Region = &F.getEntryBlock();
  for (const Entry &E : Entries) {
    if (E.K == Entry::Optimized)
      Emit(OptimizationRemark(PassName, E.Name, E.Loc, Region), E);
    if (E.K == Entry::Note)
      Emit(OptimizationRemarkAnalysis(PassName, E.Name, E.Loc, Region), E);
    if (E.K == Entry::NotOffloaded)
      Emit(OptimizationRemarkMissed(PassName, E.Name, E.Loc, Region), E);
    if (E.K != Entry::Missed || any_of(Covered, [&](const DebugLoc &Loc) {
          return isSamePlace(Loc, E.Loc);
        }))
      continue;
    Covered.push_back(E.Loc);
    Emit(OptimizationRemarkMissed(PassName, E.Name, E.Loc, Region), E);
  }
  Entries.clear();
}

} // namespace polyloom
