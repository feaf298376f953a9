// Turns an Ast into a function of its own, and puts that before the old loops.

#ifndef POLYLOOM_DISPATCH_DISPATCH_H
#define POLYLOOM_DISPATCH_DISPATCH_H

#include "polyloom/Emit/Ast.h"
#include "polyloom/Emit/SizeTest.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// The new version of a Scop. It takes the live-ins, then an address for each
/// live-out, and returns zero if it ran, or OnThreads. Otherwise it has changed
/// nothing, and returns one more than the index of the cause in Reasons. To be
/// verified, it leaves what it would write in a snapshot, whose address goes to
/// one more parameter.
struct Version {
  static constexpr int OnThreads = -1;

  llvm::Function *Body;
  llvm::SmallVector<llvm::Value *> LiveIns;
  std::vector<std::string> Reasons;
  /// The size test, unless it needs loads that only Body may do.
  InlineTest IsLarge;
  /// Whether all innermost loops are short, if the
  /// old loops are to have a copy for that.
  InlineTest IsShort;
  /// The other new functions, which Body calls.
  llvm::SmallVector<llvm::Function *, 2> Callees;
  bool UsesHeap = false, UsesThreads = false;

  /// What -polyloom-verify needs to know of each array.
  struct Compared {
    std::string Name;
    /// The type of its elements, or bytes if they differ.
    llvm::Type *Ty;
    /// Whether the IR leaves the last bits of floating-point results open.
    bool Inexact;
  };
  std::vector<Compared> Arrays;
};

/// Adds the functions of a Version to the module of \p Where, and changes
/// nothing else. \p Name is that of the function that the Scop came from.
Version emitVersion(const Scop &S, const Placement &Where,
                    const Decision &Order, const std::deque<Ast> &Code,
                    llvm::StringRef Name, const Options &Opts);

/// How messages at run time name the nest at \p Loc in the function \p Name.
std::string placeOf(const llvm::DebugLoc &Loc, const llvm::Module &M,
                    llvm::StringRef Name);

/// Makes the code at \p Where try \p New first. Versions that follow it in
/// the same function must have been installed before.
void install(const Version &New, const Placement &Where,
             const llvm::DebugLoc &Loc, llvm::StringRef Name,
             const Options &Opts);

/// Unrolls the innermost loops of the copies that install() has made in \p F
/// for short loops.
void unrollShortLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Simplifies a new function as far as the passes after the plugin would not.
void cleanUp(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Has the functions that were \p Added for \p Parent agree with it on how
/// vectors are passed, and lets a linker that drops it drop them too.
void joinParent(llvm::Function &Parent, llvm::ArrayRef<llvm::Function *> Added,
                const Options &Opts);

/// Removes from \p F and its callers the attributes that a new version breaks.
void weakenAttributes(llvm::Function &F, bool CallsLibrary, bool WritesGlobals);

} // namespace polyloom

#endif
