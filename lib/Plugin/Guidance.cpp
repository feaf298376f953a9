#include "Guidance.h"

#include "polyloom/Support/Versions.h"

#include "Remarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace polyloom {

std::string unitOf(const Module &M) {
  StringRef Name = sys::path::filename(M.getSourceFileName());
  // rustc adds a hash of its flags, and the number of the module.
  return (Name.contains("-cgu.") ? Name.split('.').first : Name).str();
}

NestFacts factsOf(const Function &F) {
  NestFacts Facts{unitOf(*F.getParent()), F.getName().str(),
                  utohexstr(StructuralHash(F))};
  Facts.Function = readableName(F);
  Facts.File = F.getParent()->getSourceFileName();
  return Facts;
}

NestFacts locatedAt(NestFacts Facts, const DebugLoc &Loc) {
  if (!Loc)
    return Facts;
  SmallString<128> Path = Loc->getFilename();
  makeAbsolute(Loc->getDirectory(), Path);
  Facts.File = Path.str();
  Facts.Line = Loc.getLine();
  Facts.Column = Loc.getCol();
  return Facts;
}

Guide::Guide(const Module &M, const Options &Opts)
    : Context(M.getContext()), Path(Opts.ProfilePath) {
  if (Path.empty())
    return;
  if (Error E = Profile.add(Path)) {
    Context.emitError("polyloom: " + toString(std::move(E)));
    return;
  }
  if (Seconds = Profile.seconds(); Seconds == 0) {
    emitWarning(Context, "polyloom: " + Twine(Path) + " has no runs");
    return;
  }
  std::string Unit = unitOf(M);
  for (const ProfiledNest *N : Profile.ranked())
    if (N->Unit == Unit && !N->Hash.empty())
      Nests[N->Symbol].push_back(N);
}

/// The geometric mean of the middles of a class.
static double meanOf(const ProfiledNest::Sizes &Class) {
  double Logs = 0;
  for (int64_t Least : Class)
    Logs += std::log2(double(Least)) + 0.5;
  return std::round(std::exp2(Logs / double(Class.size())));
}

Guidance Guide::forFunction(const NestFacts &Facts) const {
  Guidance Found;
  auto Known = Nests.find(Facts.Symbol);
  if (Known == Nests.end())
    return Found;
  for (const ProfiledNest *N : Known->second) {
    if (N->Hash != Facts.Hash)
      continue;
    double Plain = N->Old.Seconds +
                   (N->seconds() - N->Old.Seconds) * std::max(N->Gain, 1.0);
    Found.Share = Found.Share.value_or(0) + Plain / Seconds;
    if (std::vector<ProfiledNest::Sizes> Seen = N->rankedSizes();
        !Seen.empty() && !Seen[0].empty())
      Found.Sizes.emplace(N->Loops, meanOf(Seen[0]));
  }
  if (!Found.Share)
    emitWarning(
        Context,
        "polyloom: " + Twine(Path) + " is stale for '" + Facts.Function +
            "', whose code or flags have changed; it is not used there");
  return Found;
}

} // namespace polyloom
