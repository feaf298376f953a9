// A ParallelRegion is the one place where a Scop forks: how many threads it
// gets, the function that they run, and the state that they take over from the
// caller.

#ifndef POLYLOOM_EMIT_PARALLELREGION_H
#define POLYLOOM_EMIT_PARALLELREGION_H

#include "polyloom/Emit/Memory.h"
#include "polyloom/Plan/Threading.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

/// The threads that are worth having at the sizes given, and can be had: one
/// if the caller is in a parallel region itself.
llvm::Value *countThreads(Values &V, const Plan &P, const Options &Opts);

/// Runs \p Code on up to \p Count threads, for which \p Mem has room. The new
/// functions take after \p Parent, but the loops may use \p Set.
struct ParallelRegion {
  llvm::Function *Worker, *Entry;
  /// Whether a team ran it, and not the caller alone.
  llvm::Value *Forked;
};
ParallelRegion emitRegion(Values &V, const Memory &Mem, const Ast &Code,
                          InstructionSet Set, llvm::Value *Count,
                          llvm::Function &Parent, const llvm::Twine &Name,
                          const Options &Opts);

} // namespace polyloom

#endif
