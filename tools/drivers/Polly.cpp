// Polly's flags in Polyloom's words. docs/builds.md has the same table.

#include "Request.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace polyloom {

/// Polly's patterns match any part of a name, and Polyloom's the whole.
static std::string unanchored(StringRef Patterns) {
  Words Each;
  for (StringRef Pattern : split(Patterns, ','))
    if (!Pattern.empty())
      Each.push_back((".*(" + Pattern + ").*").str());
  return join(Each, ",");
}

std::optional<Words> translatePolly(StringRef Flag) {
  auto [Name, Value] = Flag.split('=');
  bool Off = is_contained({"0", "false"}, Value.lower());
  if (Name == "polly-invariant-load-hoisting" || Name == "polly-run-dce")
    return Off ? std::nullopt : std::optional(Words());
  // These restate Polly's defaults, under which it still has register tiles for
  // a product.
  if (Flag == "polly-vectorizer=none" ||
      (Name == "polly-register-tiling" && Off))
    return Words();
  if (Name == "polly-only-func" || Name == "polly-ignore-func")
    return Value.empty() ? Words()
                         : Words{(Name == "polly-only-func" ? "only-func="
                                                            : "skip-func=") +
                                 unanchored(Value)};
  if (Name == "polly-import-jscop-dir" || Name == "polly-import-jscop-postfix")
    return Words{Flag.drop_front(strlen("polly-import-")).str()};

  StringRef Ours = StringSwitch<StringRef>(Name)
                       .Case("polly", "enable")
                       .Case("polly-parallel", "parallel")
                       .Case("polly-vectorizer", "register-tiling")
                       .Case("polly-register-tiling", "register-tiling")
                       .Case("polly-target", "target")
                       .Case("polly-tiling", "tiling")
                       .Case("polly-tile-sizes", "tile-sizes")
                       .Case("polly-optimizer", "scheduler")
                       .Case("polly-process-unprofitable", "force")
                       .Case("polly-omp-backend", "omp-backend")
                       .Case("polly-num-threads", "num-threads")
                       .Case("polly-scheduling", "omp-schedule")
                       .Case("polly-scheduling-chunksize", "omp-chunk")
                       .Case("polly-export", "export")
                       .Case("polly-import", "import")
                       .Case("polly-dot", "dot")
                       .Default("");
  if (Ours.empty())
    return std::nullopt;
  std::string Setting = StringSwitch<std::string>(Flag)
                            .Case("polly-vectorizer=stripmine", "true")
                            .Case("polly-vectorizer=polly", "true")
                            .Case("polly-target=hybrid", "auto")
                            .Default(Value.lower());
  return Words{Ours.str() + (Setting.empty() ? "" : "=" + Setting)};
}

} // namespace polyloom
