// Recovers the nest that a flat loop (Digits.h) stands for. Any range of its
// counter, such as a thread's chunk, is a few boxes one after the other: with
// two digits, the rest of a row, whole rows, and the start of a row.
//
//   if (the premises hold)
//     for (each box)
//       for (i in the box) for (j in the box) body;
//   else
//     the flat loop;
//
// The iterations keep their order. The nest over one box is an ordinary one.

#ifndef POLYLOOM_DETECT_UNFLATTEN_H
#define POLYLOOM_DETECT_UNFLATTEN_H

#include "polyloom/Support/Options.h"

#include "llvm/Analysis/LoopInfo.h"

namespace polyloom {

/// Puts boxes beside each flat loop of the canonical function \p F, and marks
/// that loop as visited. Returns whether there were any; \p F is then no longer
/// canonical.
bool unflattenLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                    const Options &Opts);
/// Leaves to each flat loop the work of the boxes in which no nest has been
/// transformed.
void dropUnusedBoxes(llvm::Function &F);

/// Whether \p L is a loop over boxes or has one inside. No region takes those.
bool holdsBoxes(const llvm::Loop &L);
/// If \p L is the innermost of the loops that were recovered from a flat one,
/// the divisions that an iteration of that has. Otherwise zero.
unsigned divisionsOfFlat(const llvm::Loop &L);

} // namespace polyloom

#endif
