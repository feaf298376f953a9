// -polyloom-profile: counts and times both versions of a nest.

#ifndef POLYLOOM_DISPATCH_PROFILE_H
#define POLYLOOM_DISPATCH_PROFILE_H

#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

class NestProfile {
public:
  /// Adds the counters, and a destructor that prints them under \p Place.
  NestProfile(CodeBuilder &B, llvm::StringRef Place,
              llvm::ArrayRef<std::string> Reasons);

  /// Starts the clock.
  void start();
  /// Counts one run, with what the Dispatcher returned.
  void count(llvm::Value *Outcome);
  /// Adds the time since start(), if the clock is running, to one version.
  void stop(bool Optimized);

private:
  llvm::Value *now();
  llvm::Value *counter(CodeBuilder &At, llvm::Value *Index);

  CodeBuilder &B;
  /// The nanoseconds of the old and the new version, then the runs by outcome.
  llvm::GlobalVariable *Counters;
  llvm::AllocaInst *Started;
};

} // namespace polyloom

#endif
