// -polyloom-profile: counts and times both versions of a nest.

#ifndef POLYLOOM_DISPATCH_PROFILE_H
#define POLYLOOM_DISPATCH_PROFILE_H

#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

class NestProfile {
public:
  /// Adds the counters, and a destructor that prints them under \p Place, and
  /// what \p Record knows of the \p Variants if there is one.
  NestProfile(CodeBuilder &B, llvm::StringRef Place,
              llvm::ArrayRef<std::string> Reasons,
              llvm::Value *Record = nullptr,
              llvm::ArrayRef<std::string> Variants = {});

  /// Starts the clock.
  void start();
  /// Counts one run, with what the Dispatcher returned.
  void count(llvm::Value *Outcome);
  /// Adds the time since start(), if the clock is running, to one version.
  void stop(bool Optimized);

private:
  CodeBuilder &B;
  /// As Counters.c of the embedded runtime lays them out.
  llvm::GlobalVariable *Counters;
  llvm::AllocaInst *Started;
};

} // namespace polyloom

#endif
