// The calls of Runtime/Embedded/Choice.c, which times the variants of a nest
// and chooses the fastest. It numbers the old loops zero, and the new variants
// from one.

#ifndef POLYLOOM_DISPATCH_TIMING_H
#define POLYLOOM_DISPATCH_TIMING_H

#include "polyloom/Dispatch/Dispatcher.h"

namespace polyloom {

/// What is known of one call before the clock is asked.
struct Outlook {
  /// The variants that can run, as bits; the first of them that is expected to
  /// win; and the threads that a team would get.
  llvm::Value *Able, *Model, *Threads;
};

/// The number of the variant to run, among the old loops and \p List. This
/// gives \p D its record and forecast, which come in as \p Timer, followed by a
/// stopwatch that it may start.
llvm::Value *emitChoice(Values &V, Dispatcher &D, const Trials &How,
                        llvm::ArrayRef<Variant> List, const Outlook &Call,
                        llvm::ArrayRef<llvm::Value *> Timer,
                        const Options &Opts);

/// A stopwatch in the function of \p B, which is not running at its entry.
llvm::Value *makeWatch(CodeBuilder &B);
/// Stops \p Watch if it is running.
void stopWatch(CodeBuilder &B, llvm::Value *Watch, const Options &Opts);

} // namespace polyloom

#endif
