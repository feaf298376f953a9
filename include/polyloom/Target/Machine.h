// A Machine is what the processor that the code is for can do, and what that
// costs.

#ifndef POLYLOOM_TARGET_MACHINE_H
#define POLYLOOM_TARGET_MACHINE_H

#include "polyloom/Support/Options.h"
#include "polyloom/Target/InstructionSet.h"
#include "polyloom/Target/Weights.h"

#include "llvm/IR/PassManager.h"

#include <array>

namespace polyloom {

constexpr int64_t LineBytes = 64;
/// Rows that lie a multiple of so many bytes apart fall into one or two sets of
/// the first cache, each of which holds so many lines.
constexpr int64_t RoundStride = 2048, CacheWays = 8;

struct Machine {
  /// Zero if there are no vectors.
  unsigned VectorBits;
  unsigned Registers;
  bool HasFma, HasMasks;
  /// Whether the code may call malloc and free.
  bool HasHeap;
  /// Whether it may tell the time, print and abort.
  bool CanReport;
  /// Whether it may read a cycle counter and the environment.
  bool HasClock;
  /// Whether there can be an OpenMP runtime, and we know how to hand the
  /// floating-point control state to its threads; and whether the code may then
  /// start them.
  bool IsThreadPlatform, HasThreads;
  /// The bytes of each cache level that one core can count on.
  std::array<uint64_t, 3> Caches;
  Weights Costs;

  InstructionSet Set = InstructionSet::Own;
  /// False if nothing keeps its products from being fused where those of the
  /// function's own code are not.
  bool RoundsProductsAlike = true;
  /// The processors with wider vectors that the program may find itself on, the
  /// narrowest first.
  std::vector<Machine> Wider;

  /// From the target of \p F and the options, never from the compiling host.
  static Machine of(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                    const Options &Opts);

  /// Why the target of \p F can have no new versions at all, or nothing.
  static llvm::StringRef unfitness(const llvm::Function &F);

  unsigned lanes(unsigned Bits) const {
    return std::max(1U, VectorBits / Bits);
  }
};

} // namespace polyloom

#endif
