// A Dispatcher is the code that chooses among the variants of a nest. The
// nest's own function tests the sizes inline, and then calls one new function,
// which asks the clock's record, runs the guard once and tries the new variants
// in turn. If none has run, the caller goes on to the copy for short loops or
// to the old loops.

#ifndef POLYLOOM_DISPATCH_DISPATCHER_H
#define POLYLOOM_DISPATCH_DISPATCHER_H

#include "polyloom/Dispatch/Variant.h"
#include "polyloom/Emit/SizeTest.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Options.h"
#include "polyloom/Support/RunProfile.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

struct Dispatcher {
  /// Body returns one of these if a variant ran. Otherwise it has changed
  /// nothing, and returns the number of a reason, as Checks do.
  static constexpr int Serially = 0, OnThreads = -1, OnGpu = -2;

  Placement Where;
  llvm::DebugLoc Loc;
  /// It takes the live-ins, and then addresses: one for each live-out; to be
  /// timed, those of Record, Forecast and a stopwatch; to be verified, one for
  /// that of a snapshot of what it would write; and to be profiled with a GPU,
  /// one for the number of the reason why that passed on.
  llvm::Function *Body;
  llvm::SmallVector<llvm::Value *> LiveIns;
  /// Whether some new variant has its sizes, unless that is always so or needs
  /// loads that only Body may do.
  InlineTest IsLarge;
  /// The precondition of the copy for short loops, if there is to be one.
  InlineTest IsShort;

  /// Why no new variant for the CPU may run, and why that for the GPU may not.
  /// Both begin with the guard's, and are empty without such a variant.
  std::vector<std::string> Reasons, GpuReasons;
  /// The other new functions, which Body calls.
  llvm::SmallVector<llvm::Function *, 2> Callees;
  bool UsesHeap = false, WritesGlobals = false;
  /// If the variants are timed: what the program learns of them, what the model
  /// expects, and their names.
  llvm::GlobalVariable *Record = nullptr, *Forecast = nullptr;
  std::vector<std::string> VariantNames;
  /// For a profile: the nest, and the plan of each of those variants as text.
  NestFacts Facts;
  std::vector<std::string> VariantPlans;

  /// What -polyloom-verify needs to know of each array.
  struct Compared {
    std::string Name;
    /// The type of its elements, or bytes if they differ.
    llvm::Type *Ty;
    /// Whether the IR leaves the last bits of floating-point results open.
    bool Inexact;
  };
  std::vector<Compared> Arrays;

  bool hasGpu() const { return !GpuReasons.empty(); }
};

/// Adds the functions for \p Variants, the first of which is new, to the module
/// of \p Where, and changes nothing else. \p Name is that of the function that
/// the Scop came from.
Dispatcher emitDispatcher(const Scop &S, const Placement &Where,
                          llvm::ArrayRef<Variant> Variants,
                          const std::optional<Trials> &Timed,
                          llvm::StringRef Name, const Options &Opts);

/// Puts \p D before the old loops. Those that follow it in the same function
/// must have been installed before. \p Loc is the nest's place in the user's
/// own code, and \p Place names it in messages at run time.
void install(const Dispatcher &D, const llvm::DebugLoc &Loc,
             const std::string &Place, const Options &Opts);

/// Prepares \p F, in which \p Installed are, and their functions for the passes
/// that follow the plugin.
void finishFunction(llvm::Function &F, llvm::ArrayRef<Dispatcher> Installed,
                    llvm::FunctionAnalysisManager &FAM, const Options &Opts);

/// Keeps one of each set of equal functions among those \p Added to a module,
/// in which callees precede their callers.
void mergeTwins(llvm::ArrayRef<llvm::Function *> Added,
                llvm::FunctionAnalysisManager &FAM);

} // namespace polyloom

#endif
