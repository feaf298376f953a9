// The options that one command asks of the plugin, however they were spelled.

#ifndef POLYLOOM_DRIVERS_REQUEST_H
#define POLYLOOM_DRIVERS_REQUEST_H

#include "Process.h"

#include "polyloom/Support/Options.h"

namespace polyloom {

/// A bad option ends the program with an error.
class Request {
public:
  /// Starts from \p Text, which has the form of POLYLOOM_OPTIONS.
  explicit Request(llvm::StringRef Text);

  /// Whether \p Flag is one of Polyloom's or Polly's.
  static bool knows(llvm::StringRef Flag);
  /// Whether such a flag is known to be more than a switch.
  static bool needsValue(llvm::StringRef Flag);
  /// Adds such a flag.
  void take(llvm::StringRef Flag);
  /// Prints one warning for all flags of Polly that have no counterpart.
  void warnOfIgnored() const;

  const Options &options() const { return Opts; }
  /// Each option as `NAME[=VALUE]`, in order.
  const Words &words() const { return Given; }
  /// The same in the form of POLYLOOM_OPTIONS.
  std::string text() const;
  /// Whether compiling reads or writes files that no build tool knows of.
  bool usesFiles() const {
    return Opts.Import || Opts.Export || Opts.Dot || !Opts.PlanPath.empty() ||
           !Opts.PlanExport.empty() || !Opts.ProfilePath.empty() ||
           !Opts.FunctionOptions.empty();
  }

private:
  void add(llvm::StringRef Word, const llvm::Twine &Origin);

  Options Opts;
  Words Given, Ignored;
};

/// Polyloom's spelling of Polly's flag `-polly-NAME[=VALUE]`, given without its
/// dashes. It has no words if the flag asks for no change.
std::optional<Words> translatePolly(llvm::StringRef Flag);

} // namespace polyloom

#endif
