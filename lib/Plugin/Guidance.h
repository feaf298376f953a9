// Guidance is what the profile of -polyloom-use-profile says of a function.

#ifndef POLYLOOM_PLUGIN_GUIDANCE_H
#define POLYLOOM_PLUGIN_GUIDANCE_H

#include "polyloom/Support/Options.h"
#include "polyloom/Support/RunProfile.h"

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Module.h"

namespace polyloom {

struct Guidance {
  /// The part of the run that its nests would take unoptimized, if that is
  /// known.
  std::optional<double> Share;
  /// The typical length of a loop, by the name of the nest.
  std::map<std::string, double> Sizes;

  bool isCold() const { return Share && *Share < 0.001; }
  bool isHot() const { return Share >= 0.02; }
};

/// The name of the compiled file, as profiles and plans have it.
std::string unitOf(const llvm::Module &M);
/// What a profile says of all nests of \p F, which must not be optimized yet.
NestFacts factsOf(const llvm::Function &F);
/// \p Facts for the nest at \p Loc.
NestFacts locatedAt(NestFacts Facts, const llvm::DebugLoc &Loc);

class Guide {
public:
  /// A bad profile is an error of the compilation.
  Guide(const llvm::Module &M, const Options &Opts);
  /// Warns, and says nothing, if the function has changed since.
  Guidance forFunction(const NestFacts &Facts) const;

private:
  llvm::LLVMContext &Context;
  std::string Path;
  RunProfile Profile;
  double Seconds = 0;
  /// Those of this unit, by symbol.
  std::map<std::string, std::vector<const ProfiledNest *>> Nests;
};

} // namespace polyloom

#endif
