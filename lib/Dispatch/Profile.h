// -polyloom-profile: counts and times both versions of a nest.

#ifndef POLYLOOM_DISPATCH_PROFILE_H
#define POLYLOOM_DISPATCH_PROFILE_H

#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Emit/CodeBuilder.h"

namespace polyloom {

/// So many zeros of 64 bits.
llvm::GlobalVariable *newCounters(CodeBuilder &B, size_t Count);
/// Has \p Report write a function that runs at the end of the program, and that
/// is compiled like \p Parent. The module then also times the whole process.
void atExit(llvm::Function &Parent,
            llvm::function_ref<void(CodeBuilder &)> Report);

class NestProfile {
public:
  /// Adds the counters for one processor of \p D, and a destructor that records
  /// them or prints them under \p Place.
  NestProfile(CodeBuilder &B, const Dispatcher &D, llvm::StringRef Place,
              bool ForGpu);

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
