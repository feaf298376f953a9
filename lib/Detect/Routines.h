// A routine is a function that a loop calls, and whose body the model takes for
// the call. The working copy gets that body in front of the call, which stays
// and counts as an annotation. The bodies are taken out again before the copy
// is used, so the old loops call what they called, and round as they did.

#ifndef POLYLOOM_DETECT_ROUTINES_H
#define POLYLOOM_DETECT_ROUTINES_H

#include "polyloom/Support/Options.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstrTypes.h"

namespace polyloom {

/// Whether a loader may bind the name of \p F to another library's function.
bool mayBePreempted(const llvm::Function &F);
/// Whether a linker or a loader may put another body in the place of this one.
bool mayBeReplaced(const llvm::Function &F);

/// The calls without which some loop of \p LI might be modelled. This is cheap.
llvm::SmallVector<llvm::CallBase *> routineCallsIn(const llvm::LoopInfo &LI,
                                                   const Options &Opts);
/// For a GPU, whose data had best stay there: the first and the last of each
/// run of adjacent calls of routines with loops.
llvm::SmallVector<std::pair<llvm::CallInst *, llvm::CallInst *>>
runsOfCallsIn(llvm::Function &F, const Options &Opts);
/// The declared functions that would be among their callees if they had bodies.
llvm::SmallVector<llvm::Function *> absentRoutinesIn(const llvm::LoopInfo &LI,
                                                     const Options &Opts);
/// Whether some loop could take the body of \p F for a call.
bool mayBeRoutine(llvm::Function &F);

/// Whether the body of what \p I calls stands before it.
bool isInlinedCall(const llvm::Instruction &I);
/// Whether \p BB has such a call. Its stores only pass arguments, so a region
/// leaves them out.
bool isCallBlock(const llvm::BasicBlock &BB);

/// Gives \p Call a block of its own, and returns an empty one in front of that
/// for its body.
llvm::BasicBlock *makeRoomForBody(llvm::CallBase &Call);
/// Gives those calls of \p F their bodies. Returns whether there were any.
bool inlineRoutines(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                    const Options &Opts);
/// Makes isInlined true of their blocks, once \p F has all of its blocks.
void markRoutines(llvm::Function &F);
void removeRoutines(llvm::Function &F);

} // namespace polyloom

#endif
