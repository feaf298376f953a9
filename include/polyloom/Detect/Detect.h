// Finds the loop nests of a function and models them.

#ifndef POLYLOOM_DETECT_DETECT_H
#define POLYLOOM_DETECT_DETECT_H

#include "polyloom/Detect/Refusal.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace polyloom {

/// A canonical copy of a function, to work on. It is erased at the end of its
/// life, with whatever was added to the module since, unless it is committed.
class FunctionCopy {
public:
  FunctionCopy(llvm::Function &Original, llvm::FunctionAnalysisManager &FAM,
               const Options &Opts);
  ~FunctionCopy();
  FunctionCopy(const FunctionCopy &) = delete;
  FunctionCopy &operator=(const FunctionCopy &) = delete;

  llvm::Function &get() const { return *Copy; }
  /// Gives the original the body of the copy.
  void commit();

private:
  llvm::Function &Original, *Copy;
  llvm::GlobalVariable *LastGlobal;
  llvm::FunctionAnalysisManager &FAM;
  bool Committed = false;
};

/// The functions of \p M, each after those whose nests may take in its body.
llvm::SmallVector<llvm::Function *>
optimizationOrder(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
                  const Options &Opts);

/// A nest that was left alone, and why.
struct Miss {
  /// Where the nest begins.
  llvm::DebugLoc Loc;
  Refusal Why;
};

/// Whether \p F has a loop that passes the checks which need no model. If not,
/// \p Misses gets the reasons. This is cheap and changes nothing.
bool hasPlausibleNest(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                      const Options &Opts, std::vector<Miss> &Misses);

/// The loops of \p F that are in no nest and may be long, each with the reason
/// that holds if nothing else has become of it.
std::vector<Miss> singleLoopsOf(llvm::Function &F,
                                llvm::FunctionAnalysisManager &FAM);

/// Whether all loops of \p F pass once along the rows of a few arrays of their
/// own, in vectors. Only wider vectors, threads or a GPU can speed those up.
/// This is cheap and changes nothing.
bool onlyStreams(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

struct Detected {
  std::unique_ptr<Scop> Model;
  Placement Where;
};

/// Offers the largest Scops of the canonical function \p F to \p Accept, in
/// the order of the code; or if it is large, those that run most often first.
/// If \p Accept throws LimitExceeded, it is offered the Scop's parts instead.
/// So it is if it returns false, for no gain, and a loop ends on data.
/// Where a routine chooses among loops, each case is a Scop of its own for the
/// same place. Returns the nests that nothing came of.
std::vector<Miss> detectScops(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM,
                              IslContext &Isl, const Options &Opts,
                              llvm::function_ref<bool(Detected)> Accept);

} // namespace polyloom

#endif
