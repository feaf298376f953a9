// Preconditions are the tests by which a dispatcher picks a variant: of sizes,
// strides, data, threads and the processor, and the clock's choice over those.

#ifndef POLYLOOM_DISPATCH_PRECONDITIONS_H
#define POLYLOOM_DISPATCH_PRECONDITIONS_H

#include "Guard.h"
#include "polyloom/Dispatch/Dispatcher.h"

namespace polyloom {

/// Its members are called in this order. Each list has only new variants.
class Preconditions {
public:
  using Value = llvm::Value;

  Preconditions(Values &V, Guard &G, const Options &Opts)
      : V(V), B(V.B), G(G), Opts(Opts) {}

  /// No variant runs unless one of these passes, if there are any.
  llvm::SmallVector<SizeTest, 3> entryTests(llvm::ArrayRef<Variant> List,
                                            const std::optional<Trials> &Timed);
  /// Gives up unless the processor can run some variant.
  void requireInstructions(llvm::ArrayRef<Variant> List);
  /// Gives up if the old loops are to run. \p Timer is as for emitChoice().
  void chooseByTiming(Dispatcher &D, llvm::ArrayRef<Variant> List,
                      const Trials &How, llvm::ArrayRef<Value *> Timer);
  /// Takes one of \p Exits unless \p Each, the variant \p Number, is to run.
  /// Returns the number of threads that it gets.
  Value *check(const Variant &Each, int64_t Number, Checks &Exits);

private:
  Value *has(InstructionSet Set);
  Value *isLarge(const Variant &Each);
  void estimateGpu(const Variant &Each, bool IsTimed);
  Value *hasOddStrides(const Variant &Each);
  Value *threadsFor(const Variant &Each, Value *IfNeeded);
  void forNeeds(const Variant &Each, Value *Count,
                llvm::function_ref<void(Value *, const std::string &)> Need);

  Values &V;
  CodeBuilder &B;
  Guard &G;
  const Options &Opts;
  /// The different size tests of the variants.
  llvm::SmallVector<SizeTest, 3> Tests;
  /// What several preconditions share is found out once, where the first
  /// variant that asks begins. That place dominates all later variants.
  std::map<size_t, Value *> Large, Threads;
  Value *Dense = nullptr, *Widest = nullptr;
  /// Whether the GPU is expected to be faster, and is worth starting.
  Value *GpuGains = nullptr, *GpuIsReady = nullptr;
  /// The number of the variant to begin with, if they are timed.
  Value *Choice = nullptr;
};

/// The stage from which on all sizes are known that a choice depends on.
unsigned choosingStage(const Scop &S, llvm::ArrayRef<Variant> List,
                       const Trials &How);

} // namespace polyloom

#endif
